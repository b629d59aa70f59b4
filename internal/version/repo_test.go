package version

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"pawl/internal/gittest"
	"pawl/internal/trial"
)

func TestOpenSubfolderOfLinkedWorktreeBehindSymlink(t *testing.T) {
	user := gittest.New(t, contents{"my lib/v4/a": "a"})
	linked, link := user.Dir+" linked", user.Dir+" link"
	user.Git("worktree", "add", "-b", "side", linked)
	check(os.Symlink(filepath.Join(linked, "my lib"), link))

	r, head := open(t, filepath.Join(link, "v4"))
	equal(t, []string{r.Root, r.Project, r.CommonDir}, []string{linked, "my lib/v4", filepath.Join(user.Dir, ".git")})
	equal(t, must(r.Branch(ctx)), "side")
	equal(t, must(r.Worktrees(ctx)), []string{user.Dir})
	check(r.Pin(ctx, "x", head))
	equal(t, user.Git("rev-parse", "refs/pawl/x"), head.Commit)

	main, _ := open(t, filepath.Join(user.Dir, "my lib"))
	equal(t, main.CommonDir, r.CommonDir)
	user.Git("checkout", "--detach")
	equal(t, must(main.Branch(ctx)), "")
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	_, err := Open(ctx, dir)
	failsWith(t, err, "not in a git work tree")
	_, err = Open(ctx, filepath.Join(dir, "absent"))
	equal(t, errors.Is(err, fs.ErrNotExist), true)
	t.Setenv("PATH", dir)
	_, err = Open(ctx, dir)
	failsWith(t, err, "pawl needs git")
}

func TestResolve(t *testing.T) {
	user := gittest.New(t, nil)
	r := must(Open(ctx, user.Dir))
	defer func() { check(r.Close()) }()
	_, err := r.Resolve(ctx, "HEAD")
	failsWith(t, err, "no commit yet")

	id := user.Commit(contents{"a": "a"})
	user.Git("tag", "--annotate", "--message=One", "v1")
	for _, ref := range []string{"HEAD", "main", "v1", id[:8], ":/Change"} {
		v := must(r.Resolve(ctx, ref))
		equal(t, []string{v.Commit, v.Tree}, []string{id, user.Git("rev-parse", "HEAD^{tree}")})
	}
	for _, ref := range []string{"", "nope", "--all", "-h", "^HEAD", "HEAD~9", "HEAD:a", "main..main", "HEAD\nHEAD"} {
		_, err := r.Resolve(ctx, ref)
		failsWith(t, err, "unknown ref")
	}
}

func TestPinSurvivesStaleLockAndGC(t *testing.T) {
	user, r, base := scratch(t, contents{"a": "1"})
	v := commit(r, base, file("a", "", "2"))
	user.Write(contents{".git/refs/pawl/c/1.lock": ""})
	check(r.Pin(ctx, "c/1", v))
	user.Git("gc", "--prune=now")
	equal(t, string(must(r.Read(ctx, v, "a"))), "2")
	failsWith(t, r.Pin(ctx, "../heads/main", v), "cannot pin")
	failsWith(t, r.Pin(ctx, "a b", v), "update-ref")

	equal(t, must(r.Contains(ctx, v, base.Commit)), true)
	equal(t, must(r.Contains(ctx, base, v.Commit)), false)
	equal(t, must(r.Contains(ctx, v, "1234567890123456789012345678901234567890")), false)
}

func TestUsersSettingsDoNotMatter(t *testing.T) {
	user := gittest.New(t, contents{"é.txt": "one\n\ntwo\n", ".gitattributes": "*.txt diff=odd"})
	first := user.Git("rev-parse", "HEAD")
	user.Git("replace", user.Git("rev-parse", "HEAD:é.txt"), user.Git("rev-parse", "HEAD:.gitattributes"))
	user.Write(contents{".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n"})
	user.Write(contents{".git/config": user.Read(".git/config") + `
[commit]
	gpgSign = true
[gpg]
	program = false
[color]
	ui = always
[diff]
	noPrefix = true
	context = 0
	external = false
	suppressBlankEmpty = true
[diff "odd"]
	textconv = false
[merge]
	ff = false
	verifySignatures = true
[branch "main"]
	mergeOptions = --squash
`})
	other := gittest.New(t, contents{"other": ""})
	t.Setenv("GIT_DIR", filepath.Join(other.Dir, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other.Dir, ".git", "index"))
	t.Setenv("GIT_DIFF_OPTS", "-u0")

	r, base := open(t, user.Dir)
	equal(t, base.Commit, first)
	equal(t, string(must(r.Read(ctx, base, "é.txt"))), "one\n\ntwo\n")
	v := commit(r, base, file("é.txt", "", "one\n\n2\n"))
	check(r.Pin(ctx, "v", v))
	patch := errors.New(must(r.Patch(ctx, base, v)))
	failsWith(t, patch, "--- a/é.txt\n+++ b/é.txt\n@@ -1,3 +1,3 @@\n one\n \n-two\n+2\n")
	equal(t, must(r.Uncommitted(ctx)), nil)
	landed := must(r.Replay(ctx, base, []Step{{base, v, "Land"}}))[0]
	check(r.FastForward(ctx, base, landed))
	equal(t, user.Git("rev-parse", "HEAD"), landed.Commit)
}

func TestUncommitted(t *testing.T) {
	user, r, _ := scratch(t, contents{".gitignore": "*.log", "edited": "", "gone": "", "same": "", "old name": "x"})
	user.Git("mv", "old name", "new name")
	user.Write(contents{"edited": "!", "same": "", "dir/né\nw": "", "a.log": ""})
	check(os.Remove(filepath.Join(user.Dir, "gone")))
	index := user.Read(".git/index")
	equal(t, must(r.Uncommitted(ctx)), []string{"dir/né\nw", "edited", "gone", "new name", "old name"})
	equal(t, user.Read(".git/index"), index)
}

func TestUnignored(t *testing.T) {
	user := gittest.New(t, contents{"tracked.log": ""})
	user.Commit(contents{".gitignore": "*.log\nbuild/\n.venv\n"})
	check(os.Symlink(t.TempDir(), filepath.Join(user.Dir, ".venv")))
	r, base := open(t, user.Dir)
	var kept, all []trial.File
	for _, path := range []string{"tracked.log", "new", ":(odd)*", "../bad.log"} {
		kept = append(kept, file(path, "", ""))
	}
	equal(t, must(r.Unignored(ctx, base, kept)), kept)
	for _, path := range []string{"new.log", "build/x/y", ".venv/lib/z"} {
		all = append(all, file(path, "", ""))
	}
	equal(t, must(r.Unignored(ctx, base, append(all, kept...))), kept)
}

func TestSubmodules(t *testing.T) {
	user := withSubmodules(t)
	r, base := open(t, user.Dir)
	equal(t, changes(r, trial.View{}, view(base, "**/.git*")), []string{"lib/deep/d=deep", "lib/l=lib", "main=main"})
	equal(t, changes(r, view(base), view(base, "lib/deep/*")), []string{"-lib/deep/d"})
	equal(t, string(must(r.Read(ctx, base, "lib/deep/d"))), "deep")
	equal(t, must(r.List(ctx, base)), []string{".gitmodules", "main"})
	equal(t, must(r.Unignored(ctx, base, []trial.File{file("lib/x.pyc", "", "")})), nil)
	equal(t, must(r.Uncommitted(ctx)), nil)
	for _, f := range []trial.File{file("lib/l", "", "x"), file("lib", "", "x"), file("lib", trial.Deleted, "")} {
		_, err := r.Commit(ctx, base, []trial.File{f}, "Edit")
		equal(t, errors.Is(err, ErrBadPath), true)
	}

	lib := gittest.At(t, filepath.Join(user.Dir, "lib"))
	inside, _ := open(t, lib.Dir)
	equal(t, inside.Root, lib.Dir)
	equal(t, must(inside.Worktrees(ctx)), nil)

	lib.Commit(contents{"l": "newer"})
	equal(t, must(r.Uncommitted(ctx)), []string{"lib"})
	moved := must(r.Resolve(ctx, user.Commit(nil)))
	equal(t, must(r.Diff(ctx, base, moved)), []trial.Change{{Path: "lib", Mode: trial.Regular}})
	equal(t, changes(r, view(base), view(moved)), []string{"lib/l=newer"})
	equal(t, base.SHA256 == moved.SHA256, false)

	lib.Git("submodule", "deinit", "deep")
	r, _ = open(t, user.Dir)
	equal(t, must(r.Uncommitted(ctx)), []string{"lib/deep"})
	equal(t, changes(r, trial.View{}, view(base, "**/.git*")), []string{"lib/l=lib", "main=main"})
}
