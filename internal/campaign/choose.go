package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/config"
	"pawl/internal/improver"
	"pawl/internal/propose/param"
	"pawl/internal/record"
	"pawl/internal/trial"
	"pawl/internal/workspace"
)

// choose returns the campaign to resume, or a new one that is not yet recorded.
func choose(ctx context.Context, w *workspace.Workspace, opts Options) (*record.Campaign, error) {
	if opts.Campaign != "" {
		c, err := record.Find(ctx, w.Ledger, w.Project, opts.Campaign)
		if err == nil && c.End != nil {
			err = workspace.Usagef("campaign %s has ended; `pawl run` starts another", c.ID)
		}
		return c, err
	}
	cfg, err := w.Config()
	if err != nil {
		return nil, err
	}
	last, err := record.Find(ctx, w.Ledger, w.Project, "")
	if err != nil && !errors.Is(err, workspace.ErrNoCampaign) {
		return nil, err
	}
	start, err := terms(ctx, w, cfg, opts)
	if err != nil {
		return nil, err
	}
	if last != nil && last.End == nil && !opts.New {
		differs := difference(last, start, opts)
		if differs == "" {
			w.Note(fmt.Sprintf("Resuming campaign %s at attempt %d, on its baseline %s.", last.ID, len(last.Attempts)+1, last.Baseline.Short()))
			return last, nil
		}
		w.Note(fmt.Sprintf("Campaign %s is unfinished, but %s, so this is a new one. `pawl run --campaign %[1]s` resumes the old.", last.ID, differs))
	}
	if err := admit(ctx, w, start); err != nil {
		return nil, err
	}
	if last != nil && !last.Landed() && len(last.Keeps()) > 0 {
		w.Note(fmt.Sprintf("The keeps of the last campaign are not landed, so this one starts without them. `pawl land --campaign %s` applies them.", last.ID))
	}
	start.Missed, err = w.NameMissed(ctx, cfg, opts.Journal)
	return &record.Campaign{Start: start}, err
}

// terms are what a campaign started now would freeze.
func terms(ctx context.Context, w *workspace.Workspace, cfg *config.Config, opts Options) (record.Start, error) {
	ref := cmp.Or(opts.BaselineRef, "HEAD")
	baseline, err := w.Repo.Resolve(ctx, ref)
	if err != nil {
		return record.Start{}, workspace.Usage(err)
	}
	start := record.Start{
		Format: record.Format, ID: workspace.NewID(), Project: w.Repo.Project, Worktree: w.Worktree,
		Config: cfg, ConfigSHA256: cfg.Hash(), Improver: improver.ClimbHash(),
		Baseline: baseline, BaselineRef: ref, Jobs: max(opts.Jobs, 1), Values: opts.Values,
		Seed: rand.Uint64N(1 << 53), // what a JSON number holds exactly
	}
	if opts.Seed != nil {
		start.Seed = *opts.Seed
	}
	if cfg.Propose.Notes != "" {
		notes, err := os.ReadFile(filepath.Join(w.Dir, cfg.Propose.Notes))
		if err != nil {
			return record.Start{}, workspace.Usagef("`notes` in %s: %w", config.FileName, err)
		}
		start.Notes = string(notes)
	}
	return start, nil
}

// difference says why what is asked for now is not the unfinished campaign, if it is not.
func difference(last *record.Campaign, now record.Start, opts Options) string {
	switch {
	case now.ConfigSHA256 != last.ConfigSHA256:
		return "the configuration has changed"
	case now.Notes != last.Notes:
		return "the notes have changed"
	case now.Baseline != last.Baseline && (opts.BaselineRef != "" && opts.BaselineRef != last.BaselineRef || len(last.Attempts) == 0):
		return "the baseline is another"
	case opts.Seed != nil && now.Seed != last.Seed:
		return "the seed is another"
	case opts.Values != nil && !slices.Equal(now.Values, last.Values):
		return "the candidates are others"
	}
	return ""
}

// admit refuses a campaign that could never make a valid edit, or whose secrets are not where it thinks.
func admit(ctx context.Context, w *workspace.Workspace, start record.Start) error {
	cfg := start.Config
	if err := w.CheckGlobs(ctx, cfg, start.Baseline); err != nil {
		return workspace.Usage(err)
	}
	if len(start.Values) > 0 {
		return admitValues(ctx, w, cfg, start.Baseline, start.Values)
	}
	// Or every candidate would be spent on "not found".
	if words := strings.Fields(cfg.Propose.Command); len(words) > 0 && strings.HasPrefix(words[0], "./") && len(cfg.Sandbox.Read) == 0 {
		script, _, _ := strings.Cut(words[0], ";")
		if _, err := w.Repo.Read(ctx, start.Baseline, w.FromRoot(script)); errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(script, `"'\$&|<>*`) {
			return workspace.Usagef("`command` in %s runs %s, which is not committed", config.FileName, script)
		}
	}
	return CheckSources(cfg)
}

// CheckSources refuses a configuration that makes no edits unless it is given values to try.
func CheckSources(cfg *config.Config) error {
	switch {
	case cfg.Propose.Rewrite || cfg.Propose.Command != "":
		return nil
	case len(cfg.Params) > 0:
		return workspace.Usagef("name the values of %s to try, such as `pawl run --candidates 6,8,10`", cfg.Params[0].Name)
	}
	return workspace.Usagef("%s names no source of edits: set `rewrite` or `command` under [propose], or add a [[param]] and pass --candidates", config.FileName)
}

func admitValues(ctx context.Context, w *workspace.Workspace, cfg *config.Config, baseline trial.Version, values []string) error {
	if len(cfg.Params) != 1 {
		return workspace.Usagef("--candidates gives values of the one [[param]], and %s has %d", config.FileName, len(cfg.Params))
	}
	p := cfg.Params[0]
	if _, err := param.List(nil, p, values); err != nil {
		return workspace.Usagef("--candidates %s: %w", strings.Join(values, ","), err)
	}
	if !cfg.CanEdit(p.File) {
		return workspace.Usagef("%s is in %s, which is not editable", p.Name, p.File)
	}
	source, err := w.Repo.Read(ctx, baseline, w.FromRoot(p.File))
	if err == nil {
		_, err = param.Set(p.File, source, p.Name, values[0])
	}
	if err != nil {
		return workspace.Usage(err)
	}
	return nil
}
