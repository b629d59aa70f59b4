package rewrite

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"pawl/internal/propose/rewrite/rules"
	"pawl/internal/propose/rewrite/source"
	"pawl/internal/trial"
)

// A rewriting is what came of applying some sites.
type rewriting struct {
	Applied []siteID // without those that are gone, or would not compile
	Files   []trial.File
}

// apply finds the sites afresh and rewrites them one on top of another, so that overlapping rules compose.
func (w worker) apply(ctx context.Context, ids []siteID) (rewriting, error) {
	var dirs []string
	for _, id := range ids {
		dirs = append(dirs, filepath.Join(w.root, id.Dir))
	}
	packages, err := source.Load(ctx, w.root, dirs...)
	if err != nil {
		return rewriting{}, err
	}
	var result rewriting
	for _, before := range packages {
		after, applied := w.rewrite(before, ids)
		result.Applied = append(result.Applied, applied...)
		for _, file := range after.Files {
			if !slices.Contains(before.Files, file) {
				result.Files = append(result.Files, trial.File{Change: trial.Change{Path: w.relative(file.Path)}, Content: file.Content()})
			}
		}
	}
	return result, nil
}

func (w worker) rewrite(p *source.Package, ids []siteID) (_ *source.Package, applied []siteID) {
	for _, rule := range rules.All {
		for _, id := range ids {
			if id.Rule != rule.Name || id.Dir != w.relative(p.Dir) {
				continue
			}
			if next, err := rule.Apply(p, id.Func); err != nil {
				_, _ = fmt.Fprintf(w.log, "leaving out %s: %v\n", id, err)
			} else if next != p {
				p, applied = next, append(applied, id)
			}
		}
	}
	return p, applied
}
