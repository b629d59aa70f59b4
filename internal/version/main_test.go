package version

import (
	"context"
	"io"
	"log"
	"os"
	"reflect"
	"strings"
	"testing"

	"pawl/internal/gittest"
	"pawl/internal/trial"
)

var ctx = context.Background()

// TestMain leaves git with no configuration and no identity.
func TestMain(m *testing.M) {
	path, tmp, child := os.Getenv("PATH"), os.TempDir(), os.Getenv("VERSION_TEST_CHILD")
	os.Clearenv()
	for name, value := range map[string]string{
		"PATH": path, "TMPDIR": tmp, "VERSION_TEST_CHILD": child, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.DevNull,
	} {
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(m.Run())
}

type contents = map[string]string

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

func failsWith(t failer, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one that says %q", err, words)
	}
}

// open returns the repository at dir and its HEAD.
func open(t testing.TB, dir string) (*Repo, trial.Version) {
	r := must(Open(ctx, dir))
	t.Cleanup(func() { check(r.Close()) })
	return r, must(r.Resolve(ctx, "HEAD"))
}

func scratch(t testing.TB, files contents, initFlags ...string) (*gittest.Repo, *Repo, trial.Version) {
	user := gittest.New(t, files, initFlags...)
	r, head := open(t, user.Dir)
	return user, r, head
}

func file(path string, mode trial.Mode, content string) trial.File {
	return trial.File{Change: trial.Change{Path: path, Mode: mode}, Content: []byte(content)}
}

func commit(r *Repo, parent trial.Version, files ...trial.File) trial.Version {
	return must(r.Commit(ctx, parent, files, "Edit"))
}

func view(v trial.Version, omit ...string) trial.View { return trial.View{Tree: v.Tree, Omit: omit} }

// changes returns each visit as "path=content" or, for a deletion, "-path".
func changes(r *Repo, from, to trial.View) (visits []string) {
	check(r.Changes(ctx, from, to, func(c trial.Change, content io.Reader) error {
		if c.Mode == trial.Deleted {
			visits = append(visits, "-"+c.Path)
		} else {
			visits = append(visits, c.Path+"="+string(must(io.ReadAll(content))))
		}
		return nil
	}))
	return visits
}

// withSubmodules makes a repository with the submodule lib, which has the submodule deep.
func withSubmodules(t *testing.T) *gittest.Repo {
	deep := gittest.New(t, contents{"d": "deep"})
	lib := gittest.New(t, contents{"l": "lib", ".gitignore": "*.pyc"})
	lib.Git("submodule", "add", deep.Dir, "deep")
	lib.Commit(nil)
	user := gittest.New(t, contents{"main": "main"})
	user.Git("submodule", "add", lib.Dir, "lib")
	user.Git("-C", "lib", "submodule", "update", "--init")
	user.Commit(nil)
	return user
}
