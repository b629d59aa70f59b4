package version

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"pawl/internal/gittest"
	"pawl/internal/trial"
)

func TestCommitAgreesWithGit(t *testing.T) {
	var digests []string
	for _, format := range []string{"sha1", "sha256"} {
		user, r, base := scratch(t, contents{"run": "#!old", "a/only": "1", "was file": "f", "same/x": "x"}, "--object-format="+format)
		large := strings.Repeat("0123456789", 30_000)
		edits := []trial.File{
			file("a-b", "", ""),
			file("a.b", "", large),
			file("a/only", trial.Deleted, ""),
			file("a", "", "now a file"),
			file("run", "", "#!new"),
			file("was file/in", trial.Executable, "#!in"),
			file("was file", trial.Deleted, ""),
			file("same.go", "", "sorts before the folder"),
		}
		v := commit(r, base, edits...)
		equal(t, commit(r, base, edits...), v)
		equal(t, user.Git("status", "--porcelain"), "")
		check(r.Pin(ctx, "v", v))
		user.Git("fsck", "--strict")

		user.Git("rm", "a/only", "was file")
		user.Commit(contents{"a-b": "", "a.b": large, "a": "now a file", "run": "#!new", "was file/in": "#!in", "same.go": "sorts before the folder"})
		_, theirs := open(t, user.Dir)
		equal(t, []string{v.Tree, v.SHA256}, []string{theirs.Tree, theirs.SHA256})
		equal(t, commit(r, base, must(r.Files(ctx, base, v))...), v)
		equal(t, must(r.List(ctx, v)), []string{"a", "a-b", "a.b", "run", "same.go", "same/x", "was file/in"})
		digests = append(digests, v.SHA256)
	}
	equal(t, digests[0], digests[1])
}

func TestCommitOfNothingAndOfEverything(t *testing.T) {
	user, r, base := scratch(t, contents{"d/a": "1"})
	equal(t, commit(r, base).Tree, base.Tree)
	equal(t, commit(r, base, file("d/a", "", "1"), file("no/such", trial.Deleted, ""), file("d/a/b", trial.Deleted, "")).Tree, base.Tree)
	empty := must(r.Commit(ctx, base, []trial.File{file("d/a", trial.Deleted, "")}, "odd \x00\xff message"))
	equal(t, must(r.List(ctx, empty)), nil)
	check(r.Pin(ctx, "empty", empty))
	user.Git("fsck", "--strict")
	for _, path := range []string{"d", "nope", "d/a/b", "", "../d/a"} {
		_, err := r.Read(ctx, base, path)
		equal(t, errors.Is(err, fs.ErrNotExist), true)
	}
}

func TestCommitRefusesBadPaths(t *testing.T) {
	_, r, base := scratch(t, contents{"file": "", "dir/a": ""})
	edits := [][]trial.File{
		{file("new", "", ""), file("new/a", "", "")},
		{file("dir", trial.Deleted, "")},
		{file("link", trial.Symlink, "")},
		{file(".gitmodules", trial.Symlink, "file")},
		{file("a", "socket", "")},
	}
	for _, path := range []string{
		"", "/abs", "..", "a/../b", "./a", "a//b", "a/", ".git", "a/.GiT/config", ".git ./x", "GIT~1/x",
		".g\u200cit/x", `a\.git\x`, "a\x00b", strings.Repeat("n", 256), "file/a", "dir",
	} {
		edits = append(edits, []trial.File{file(path, "", "x")})
	}
	for _, files := range edits {
		if _, err := r.Commit(ctx, base, files, "Edit"); !errors.Is(err, ErrBadPath) {
			t.Errorf("%q: got %v, want ErrBadPath", files, err)
		}
	}
}

func TestDigestIsAsDocumented(t *testing.T) {
	_, r, base := scratch(t, contents{"d/run": "#!", "d.txt": "text"})
	v := commit(r, base, file("link", trial.Symlink, "d.txt"))
	sum := func(s string) string { return hexSHA256([]byte(s)) }
	folder := sum("pawl tree 1\n100755 " + sum("#!") + " run\x00")
	equal(t, v.SHA256, sum("pawl tree 1\n100644 "+sum("text")+" d.txt\x0040000 "+folder+" d\x00120000 "+sum("d.txt")+" link\x00"))
	for _, notTree := range []string{v.Commit, "HEAD", "", strings.Repeat("1", 40)} {
		_, err := r.Digest(ctx, notTree)
		failsWith(t, err, "tree")
	}
}

func TestConcurrentUse(t *testing.T) {
	_, r, base := scratch(t, contents{"d/a": "0"})
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			want := fmt.Sprint("edit ", i)
			v := commit(r, base, file("d/a", "", want))
			check(r.Pin(ctx, fmt.Sprint("c/", i), v))
			check(r.Changes(ctx, view(base), view(v), func(c trial.Change, _ io.Reader) error {
				got, err := r.Read(ctx, v, c.Path)
				if string(got) != want {
					t.Errorf("got %q, want %q", got, want)
				}
				return err
			}))
		})
	}
	wg.Wait()
}

// BenchmarkCandidate is all that the loop asks of git for a one-file edit.
func BenchmarkCandidate(b *testing.B) {
	for _, size := range []int{100, 5_000, 50_000} {
		b.Run(fmt.Sprint(size, " files"), func(b *testing.B) {
			user, files := gittest.New(b, nil), contents{}
			for i := range size {
				files[fmt.Sprintf("d%d/e%d/f%d", i/2500, i/50%50, i%50)] = fmt.Sprint(i)
			}
			user.Commit(files)
			r, base := open(b, user.Dir)
			for i := 0; b.Loop(); i++ {
				v := commit(r, base, file("d0/e0/f0", "", fmt.Sprint("edit ", i)))
				check(r.Pin(ctx, fmt.Sprint("c/", i), v))
				equal(b, len(must(r.Diff(ctx, base, v))), 1)
				equal(b, len(changes(r, view(base), view(v))), 1)
			}
		})
	}
}
