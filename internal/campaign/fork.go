package campaign

import (
	"context"
	"errors"
	"fmt"

	"pawl/internal/budget"
	"pawl/internal/record"
	"pawl/internal/trial"
	"pawl/internal/workspace"
)

func (l *lab) Fork(ctx context.Context, from trial.Version, share trial.Share, improve trial.Improver) (trial.History, error) {
	origin, err := l.origin(from)
	if err != nil {
		return trial.History{}, err
	}
	if origin.Verdict == trial.Invalid || origin.Verdict == trial.Failed {
		return trial.History{}, fmt.Errorf("cannot fork from attempt %d, which is %s", origin.Number, origin.Verdict)
	}
	l.forks++
	fork, _, err := call(ctx, l, record.KindFork, func(f record.Fork) bool { return f.From == from }, func() (record.Fork, error) {
		return record.Fork{ID: fmt.Sprintf("%s.%d", l.ID, l.forks), From: from, Runs: l.meter.Spent().Runs}, l.mayPropose(ctx)
	})
	if err != nil {
		return trial.History{}, err
	}
	join, _, err := call(ctx, l, record.KindJoin, always, func() (record.Join, error) {
		child, err := l.nest(ctx, fork, share)
		if err == nil {
			err = child.run(ctx, improve)
		}
		if errors.Is(err, errNotStarted) {
			return record.Join{Failure: err.Error(), Spent: l.meter.Spent()}, nil
		}
		if err != nil {
			return record.Join{}, err
		}
		return record.Join{History: child.History(), Proposed: child.proposed, Spent: l.meter.Spent()}, nil
	})
	if join.Failure != "" {
		return trial.History{}, errors.New(join.Failure)
	}
	l.proposed += join.Proposed
	return join.History, err
}

// nest opens, or resumes, a campaign that shares this one's sandbox and spends its budget.
func (l *lab) nest(ctx context.Context, fork record.Fork, share trial.Share) (*lab, error) {
	c, err := record.Load(ctx, l.w.Ledger, fork.ID)
	if err != nil {
		return nil, err
	}
	if c.Started.IsZero() {
		cfg := *l.Config
		cfg.Budget.Runs, cfg.Budget.Time, cfg.Budget.Candidates = share.Runs, share.Time, share.Candidates
		if left := l.Config.Budget.Candidates - l.proposed; left > 0 && (share.Candidates == 0 || left < share.Candidates) {
			cfg.Budget.Candidates = left
		}
		c.Start = l.Start
		c.ID, c.Parent, c.Baseline, c.BaselineRef = fork.ID, l.ID, fork.From, fork.From.Commit
		c.Config, c.ConfigSHA256, c.Seed = &cfg, cfg.Hash(), trial.Seed(trial.Random(l.Seed, "fork", l.forks))
	}
	l.meter.Settle(l.meter.Spent().Runs, fork.Runs) // the child's meter charges its own runs again
	meter := budget.New(l.meter, budget.Amount{Runs: c.Config.Budget.Runs, Time: c.Config.Budget.Time}, c.Spent)
	child := &lab{w: l.w, Campaign: c, observer: quiet{l.w.Observer}, meter: meter}
	child.rig = l.w.Rig(c.ID, c.Config, l.rig.Trusted, meter, child.gate)
	child.judge = l.judge.Fork(child.rig, fork.From, c.Seed)
	return child, child.open(ctx, record.Sitting{Sandbox: l.w.Sandbox.Describe()})
}

// quiet keeps a nested campaign's attempts out of its parent's progress.
type quiet struct{ workspace.Observer }

func (quiet) Calibrated(*record.Campaign) {}
func (quiet) Attempt(record.Attempt)      {}
func (quiet) Installed(int)               {}
