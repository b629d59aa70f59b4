package version

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pawl/internal/config"
	"pawl/internal/trial"
)

// Changes visits what turns view from into view to, deletions first, and so
// makes a Repo a sandbox's source. The reader is valid during the visit only.
//
// A glob that matches a folder omits all that it holds. Submodules are expanded
// into the files of their recorded commits; one that is not initialised is absent.
func (r *Repo) Changes(ctx context.Context, from, to trial.View, visit func(trial.Change, io.Reader) error) error {
	views, err := r.newViewPair(from.Omit, to.Omit)
	if err != nil {
		return err
	}
	found, err := differences(ctx, r.root(from.Tree), r.root(to.Tree), views.see)
	if err != nil {
		return err
	}
	var deleted, written []difference
	for _, d := range found {
		if err := checkPath(d.path); err != nil {
			return err
		}
		if d.now.mode == modeAbsent {
			deleted = append(deleted, d)
		} else {
			written = append(written, d)
		}
	}
	return stream(ctx, append(deleted, written...), func(d difference, content io.Reader) error {
		return r.withLFS(content, func(content io.Reader) error { return visit(d.change(), content) })
	})
}

// A viewPair is the lens through which two views are compared.
type viewPair struct {
	repo             *Repo
	omitFrom, omitTo []string
	disputed         []string // prefixes of the paths that only one view may omit
}

func (r *Repo) newViewPair(omitFrom, omitTo []string) (viewPair, error) {
	p := viewPair{repo: r, omitFrom: omitFrom, omitTo: omitTo}
	for _, glob := range slices.Concat(omitFrom, omitTo) {
		if !doublestar.ValidatePattern(glob) {
			return p, fmt.Errorf("cannot omit %q: %w", glob, doublestar.ErrBadPattern)
		}
		if slices.Contains(omitFrom, glob) != slices.Contains(omitTo, glob) {
			p.disputed = append(p.disputed, literalPrefix(glob))
		}
	}
	return p, nil
}

// literalPrefix returns the start of a glob, up to its first special character.
func literalPrefix(glob string) string {
	if i := strings.IndexAny(glob, `*?[{\`); i >= 0 {
		return glob[:i]
	}
	return glob
}

func (p viewPair) see(ctx context.Context, path string, a, b node) (_, _ node, same bool, err error) {
	if a == b && !p.mayDisagree(path) {
		return a, b, true, nil
	}
	if a, err = p.show(ctx, path, a, p.omitFrom); err == nil {
		b, err = p.show(ctx, path, b, p.omitTo)
	}
	return a, b, false, err
}

// mayDisagree reports whether one view alone could omit path, or something below it.
func (p viewPair) mayDisagree(path string) bool {
	return slices.ContainsFunc(p.disputed, func(prefix string) bool {
		return strings.HasPrefix(path, prefix) || strings.HasPrefix(prefix, path)
	})
}

func (p viewPair) show(ctx context.Context, path string, n node, omit []string) (node, error) {
	if config.Matches(omit, path) {
		return node{}, nil
	}
	return p.repo.expand(ctx, path, n)
}
