package rig

import (
	"context"
	"fmt"
	"strings"

	"pawl/internal/config"
	"pawl/internal/trial"
	"pawl/internal/version"
)

// Scope refuses a version that differs from the trusted one in anything but editable files.
func (r *Rig) Scope(ctx context.Context, v trial.Version) error {
	return CheckScope(ctx, r.Repo, r.Config, r.Repo.Project, r.Trusted, v)
}

// CheckScope is Scope for any project of a repository. A breach is a *Fault.
func CheckScope(ctx context.Context, repo *version.Repo, cfg *config.Config, project string, baseline, v trial.Version) error {
	changes, err := repo.Diff(ctx, baseline, v)
	if err != nil {
		return err
	}
	for _, c := range changes {
		breach := &Fault{Step: Scope, Version: v, Invalid: true}
		switch {
		case !editable(cfg, project, c.Path):
			breach.Reason = fmt.Sprintf("changes %q, which is not editable", c.Path)
		case c.Mode == trial.Symlink:
			breach.Reason = fmt.Sprintf("makes %q a link, which could lead out of the editable files", c.Path)
		default:
			continue
		}
		return breach
	}
	return nil
}

func editable(cfg *config.Config, project, fromRoot string) bool {
	inProject, ok := fromRoot, true
	if project != "" {
		inProject, ok = strings.CutPrefix(fromRoot, project+"/")
	}
	return ok && cfg.CanEdit(inProject)
}
