package journal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResumingAfterATornLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	before := `{"cycle":7,"note":"other: keep"}` + "\n" + `{"cycle":1,"note":"ours: keep"}` + "\r\n" + `{"cycle":2,"note":"ours: ke`
	if err := os.WriteFile(path, []byte(before), 0o644); err != nil {
		t.Fatal(err)
	}
	j, err := Open(path, "ours", 2, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(j.Write(Row{Cycle: 1}), j.Write(Row{Cycle: 2}), j.Close()); err != nil {
		t.Fatal(err)
	}
	after, _ := os.ReadFile(path)
	if added, kept := strings.CutPrefix(string(after), before+"\n"); !kept || !strings.HasPrefix(added, `{"cycle":2,`) || strings.Count(added, "\n") != 1 {
		t.Errorf("the file holds:\n%s", after)
	}
}
