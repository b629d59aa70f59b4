package param

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"pawl/internal/config"
	"pawl/internal/propose"
	"pawl/internal/trial"
)

// folder is a workshop in which every version has the same files.
type folder struct {
	propose.Workshop
	files fs.FS
}

func (f folder) Read(_ context.Context, _ trial.Version, path string) ([]byte, error) {
	return fs.ReadFile(f.files, path)
}

var (
	shop = folder{files: fstest.MapFS{"a.py": {Data: []byte("Size = 4\n")}}}
	size = config.Param{Name: "Size", File: "a.py", Min: new(1.0), Max: new(12.0), Integer: true}
)

func TestListProposesInOrder(t *testing.T) {
	proposer, err := List(shop, size, []string{"6", " 8", "8"})
	if err != nil {
		t.Fatal(err)
	}
	var req propose.Request
	for _, value := range []string{"6", "8", "8"} {
		e, err := proposer.Propose(t.Context(), req)
		if err != nil || e.Key != "Size="+value || e.Title != "Set Size to "+value ||
			e.Files[0].Path != "a.py" || string(e.Files[0].Content) != "Size = "+value+"\n" {
			t.Fatalf("for %s: got %+v, %v", value, e, err)
		}
		req.Made = append(req.Made, e.Key)
	}
	if _, err := proposer.Propose(t.Context(), req); !errors.Is(err, propose.ErrExhausted) {
		t.Errorf("after the last value: %v", err)
	}
}

func TestListChecksEveryValueFirst(t *testing.T) {
	for value, want := range map[string]string{"abc": "a number", "": "a number", "NaN": "a number", "0": "min is 1", "13": "max is 12", "1.5": "whole"} {
		if _, err := List(shop, size, []string{"6", value}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", value, err, want)
		}
	}
	choice := config.Param{Name: "P", Values: []string{"lru", "1"}}
	if _, err := List(shop, choice, []string{"lru", "1.0", "mru"}); err == nil || !strings.Contains(err.Error(), `"mru"`) {
		t.Errorf("got %v, want mru refused", err)
	}
}

func TestMisplacedParameterIsAConfigurationError(t *testing.T) {
	for _, p := range []config.Param{{Name: "Size", File: "b.py"}, {Name: "Other", File: "a.py"}} {
		proposer, err := List(shop, p, []string{"1"})
		if err != nil {
			t.Fatal(err)
		}
		_, err = proposer.Propose(t.Context(), propose.Request{})
		if _, ok := errors.AsType[*config.Error](err); !ok {
			t.Errorf("%+v: got %v", p, err)
		}
	}
}
