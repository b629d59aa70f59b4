//go:build linux || darwin

package sandbox_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"pawl/internal/sandbox"
	"pawl/internal/trial"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	if role := os.Getenv(roleVariable); role != "" {
		if err := roles[role](os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// files maps paths to contents. One that starts with "#!" is executable, and
// one that starts with "-> " is a link.
type files map[string]string

func (f files) with(more files, without ...string) files {
	merged := files{}
	maps.Copy(merged, f)
	maps.Copy(merged, more)
	for _, p := range without {
		delete(merged, p)
	}
	return merged
}

func decode(content string) (trial.Mode, string) {
	if target, ok := strings.CutPrefix(content, "-> "); ok {
		return trial.Symlink, target
	}
	if strings.HasPrefix(content, "#!") {
		return trial.Executable, content
	}
	return trial.Regular, content
}

func (f files) writeTo(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		p := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(p), 0o755))
		if mode, content := decode(content); mode == trial.Symlink {
			must(t, os.Symlink(content, p))
		} else {
			must(t, os.WriteFile(p, []byte(content), 0o755))
		}
	}
	return dir
}

// memorySource is a sandbox.Source of trees held in memory.
type memorySource struct{ trees sync.Map }

func (s *memorySource) add(tree files, omit ...string) trial.View {
	hash := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, tree)))
	s.trees.Store(hash, tree)
	return trial.View{Tree: hash, Omit: omit}
}

func (s *memorySource) visible(v trial.View) files {
	stored, _ := s.trees.Load(v.Tree)
	tree, _ := stored.(files)
	tree = tree.with(nil)
	maps.DeleteFunc(tree, func(p, _ string) bool {
		return slices.ContainsFunc(v.Omit, func(glob string) bool { return doublestar.MatchUnvalidated(glob, p) })
	})
	return tree
}

func (s *memorySource) Changes(_ context.Context, from, to trial.View, visit func(trial.Change, io.Reader) error) (err error) {
	before, after := s.visible(from), s.visible(to)
	for p := range before {
		if _, kept := after[p]; !kept {
			err = errors.Join(err, visit(trial.Change{Path: p, Mode: trial.Deleted}, nil))
		}
	}
	for p, content := range after {
		if old, had := before[p]; !had || old != content {
			mode, content := decode(content)
			err = errors.Join(err, visit(trial.Change{Path: p, Mode: mode}, strings.NewReader(content)))
		}
	}
	return err
}

type opener func(context.Context, sandbox.Options) (sandbox.Sandbox, error)

var openers = map[string]opener{"native": sandbox.OpenNative, "limited": sandbox.OpenLimited}

// A fixture is a checkout on disk, and a sandbox for it once start is called.
type fixture struct {
	testing.TB
	sandbox.Sandbox
	sandbox.Options
	source *memorySource
	tree   files
	open   opener
}

func newFixture(t testing.TB, open opener, tree files, omit ...string) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{TB: t, source: &memorySource{}, tree: tree, open: open}
	f.Options = sandbox.Options{
		Source:   f.source,
		Base:     f.source.add(tree, omit...),
		Root:     filepath.Join(dir, "my repo"),
		WorkDir:  filepath.Join(dir, "my repo", ".git", "work"),
		CacheDir: filepath.Join(dir, "cache, a:b"),
	}
	tree.with(files{".git/HEAD": "history"}).writeTo(t, f.Root)
	return f
}

func (f *fixture) start() *fixture {
	f.Helper()
	box, err := f.open(f.Context(), f.Options)
	if errors.Is(err, sandbox.ErrUnavailable) {
		f.Skip(err)
	}
	must(f, err)
	f.Sandbox = box
	f.Cleanup(func() { must(f, box.Close()) })
	return f
}

// edited returns a view of the base with some files written and others deleted.
func (f *fixture) edited(written files, deleted ...string) trial.View {
	return f.source.add(f.tree.with(written, deleted...), f.Base.Omit...)
}

// step runs one step, on the base unless it names a view.
func (f *fixture) step(step sandbox.Step) sandbox.Result {
	f.Helper()
	if step.View.Tree == "" {
		step.View = f.Base
	}
	results, err := f.Run(f.Context(), sandbox.Batch{Steps: []sandbox.Step{step}})
	must(f, err)
	return results[0]
}

// prints requires a step to succeed and print the words of want.
func (f *fixture) prints(step sandbox.Step, want string) sandbox.Result {
	f.Helper()
	result := f.step(step)
	if got := strings.Join(strings.Fields(string(result.Stdout)), " "); !result.OK() || got != want {
		f.Fatalf("%s\n%s and printed %q, want %q\n%s%s", step.Command, result.Summary(), got, want, result.Stderr, result.Hint)
	}
	return result
}

func sh(command string, args ...string) sandbox.Step {
	return sandbox.Step{Command: command, Args: args}
}

// onEach runs a test against every kind of sandbox.
func onEach(t *testing.T, test func(*testing.T, opener)) {
	for name, open := range openers {
		t.Run(name, func(t *testing.T) { test(t, open) })
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Errorf("%s = %s, want %s", what, g, w)
	}
}
