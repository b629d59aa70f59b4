package version

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"pawl/internal/trial"
)

func TestChangesTurnAnyViewIntoAnyOther(t *testing.T) {
	_, r, base := scratch(t, contents{"keep/x": "x", "keep/y/z": "z"})
	versions := []trial.Version{
		{},
		base,
		commit(r, base, file("a", "", "file"), file("b/x", "", "1")),
		commit(r, base, file("a/x", "", "2"), file("a/y/z", "", "3"), file("b/x", "", "4"), file("keep/x", trial.Deleted, "")),
	}
	globs := []string{"a/**", "**/x", "keep/y", "k*/y/*", "{a,b}/x", "keep/x"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() (trial.View, contents) {
		v := versions[random.IntN(len(versions))]
		omit := slices.DeleteFunc(slices.Clone(globs), func(string) bool { return random.IntN(4) > 0 })
		return view(v, omit...), shown(r, v, omit)
	}
	for range 150 {
		from, disk := pick()
		to, want := pick()
		writing := false
		for _, visit := range changes(r, from, to) {
			path, content, isWrite := strings.Cut(strings.TrimPrefix(visit, "-"), "=")
			if disk[path] == content || writing && !isWrite {
				t.Fatalf("%v to %v: %q is needless or late", from, to, visit)
			}
			if disk[path], writing = content, isWrite; !isWrite {
				delete(disk, path)
			}
		}
		equal(t, disk, want)
	}
}

// shown works out a view the slow way.
func shown(r *Repo, v trial.Version, omit []string) contents {
	files := contents{}
	for _, f := range must(r.Files(ctx, trial.Version{}, v)) {
		if !slices.ContainsFunc(omit, func(glob string) bool {
			return must(doublestar.Match(glob, f.Path)) || must(doublestar.Match(glob+"/**", f.Path))
		}) {
			files[f.Path] = string(f.Content)
		}
	}
	return files
}

func TestChangesStopCleanly(t *testing.T) {
	_, r, base := scratch(t, contents{"a": strings.Repeat("a", 1<<20), "b": strings.Repeat("b", 1<<20)})
	full := errors.New("disk full")
	equal(t, r.Changes(ctx, trial.View{}, view(base), func(trial.Change, io.Reader) error { return full }), full)
	stopping, stop := context.WithCancel(ctx)
	equal(t, r.Changes(stopping, trial.View{}, view(base), func(trial.Change, io.Reader) error { stop(); return nil }), context.Canceled)
	failsWith(t, r.Changes(ctx, trial.View{}, view(base, "a["), nil), `cannot omit "a["`)
	equal(t, len(must(r.Read(ctx, base, "b"))), 1<<20)
}

func TestChangesResolveFetchedLFSObjects(t *testing.T) {
	pointer := func(content string) string {
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", hexSHA256([]byte(content)), len(content))
	}
	user, r, base := scratch(t, contents{"fetched": pointer("weights"), "not": pointer("other")})
	id := hexSHA256([]byte("weights"))
	user.Write(contents{".git/lfs/objects/" + id[:2] + "/" + id[2:4] + "/" + id: "weights"})
	equal(t, changes(r, trial.View{}, view(base)), []string{"fetched=weights", "not=" + pointer("other")})
}
