package workspace

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"pawl/internal/budget"
	"pawl/internal/config"
	"pawl/internal/judge"
	"pawl/internal/judge/rig"
	"pawl/internal/sandbox"
	"pawl/internal/trial"
)

// The records of some measuring that is not a campaign.
const (
	KindErrand = "errand" // opens its stream
	KindReport = "report" // what it came to
)

// An Errand is a use of the judge outside a campaign, such as `pawl compare`.
type Errand struct {
	Format   int                 `json:"format"`
	Purpose  string              `json:"purpose"`
	Project  string              `json:"project"`
	Config   *config.Config      `json:"config"`
	Baseline trial.Version       `json:"baseline"`
	Sandbox  sandbox.Description `json:"sandbox"`

	Stream string       `json:"-"`
	Judge  *judge.Judge `json:"-"`
}

// Errand opens the sandbox, a stream for the receipts, and a judge.
func (w *Workspace) Errand(ctx context.Context, purpose string, cfg *config.Config, baseline trial.Version, isolation Isolation) (*Errand, error) {
	if err := w.OpenSandbox(ctx, cfg, baseline, isolation); err != nil {
		return nil, err
	}
	e := &Errand{
		Format: 1, Purpose: purpose, Project: w.Repo.Project, Config: cfg, Baseline: baseline,
		Sandbox: w.Sandbox.Describe(), Stream: purpose + "-" + NewID(),
	}
	meter := budget.New(nil, budget.Amount{Runs: cfg.Budget.Runs, Time: cfg.Budget.Time}, budget.Amount{})
	inTime := func() error {
		if meter.Left().Time <= 0 {
			return budget.ErrTime
		}
		return nil
	}
	e.Judge = judge.New(w.Rig(e.Stream, cfg, baseline, meter, inTime), rand.Uint64(), w.Activity)
	return e, w.Record(ctx, e.Stream, KindErrand, e)
}

// Explain words a fault of one of the user's own versions, with its output and the fix. Other errors pass through.
func Explain(err error) error {
	fault := rig.AsFault(err)
	if fault == nil {
		return err
	}
	fix := fault.Hint
	switch {
	case fix != "":
	case fault.Step == rig.Check:
		fix = "make that check pass and commit, or leave the failing test out of `check` in " + config.FileName
	case fault.End == sandbox.TimedOut:
		fix = "raise `timeout` under [judge] in " + config.FileName
	case fault.End == sandbox.OutOfMemory:
		fix = "raise `memory` under [judge] in " + config.FileName
	default:
		fix = fmt.Sprintf("correct `%s` in %s, or the files that it runs; only committed files are seen", fault.Step, config.FileName)
	}
	output := ""
	if fault.Output != "" {
		output = "\n\n    " + strings.ReplaceAll(fault.Output, "\n", "\n    ")
	}
	return fmt.Errorf("on %s, %w%s\n\nTo fix it: %s", fault.Version.Short(), fault, output, fix)
}
