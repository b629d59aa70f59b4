package campaign

import (
	"context"
	"errors"
	"fmt"

	"pawl/internal/budget"
	"pawl/internal/judge/rig"
	"pawl/internal/record"
	"pawl/internal/workspace"
)

// conclude proves what the search left unproved, measures the whole gain
// afresh, and only then looks at the audit.
func (l *lab) conclude(ctx context.Context) error {
	if current := l.history.Current.Version; l.unproved && current.Tree != l.history.Champion.Version.Tree {
		if _, err := l.Nominate(ctx, current); err != nil && !errors.Is(err, budget.ErrSpent) {
			return err
		}
		l.impatient = false // the search is over
		if err := l.writeRows(); err != nil {
			return err
		}
	}
	if l.history.Champion.Version == l.Baseline || l.Parent != "" {
		return nil
	}
	// With scarce runs, the one proof was that comparison.
	if l.Closing == nil && !l.Calibration.Outlook.Scarce {
		inTime, cancel := l.meter.Deadline(ctx)
		defer cancel()
		report, err := l.judge.Close(inTime)
		switch {
		case errors.Is(err, budget.ErrSpent) || rig.AsFault(err) != nil:
			l.w.Note(fmt.Sprintf("There is no closing comparison, as %v. Each keep stands on its own proof.", err))
		case err != nil:
			return err
		default:
			if err := l.record(ctx, record.KindClosing, report); err != nil {
				return err
			}
		}
	}
	if l.Config.Judge.Audit == "" || l.Audit != nil {
		return nil
	}
	return l.audit(ctx)
}

func (l *lab) audit(ctx context.Context) error {
	if err := l.record(ctx, record.KindLook, l.history.Champion.Version); err != nil {
		return err
	}
	report, err := l.judge.Audit(ctx)
	switch {
	case rig.AsFault(err) != nil:
		l.w.Note("The audit failed " + workspace.Explain(err).Error())
		return l.record(ctx, record.KindAudit, record.Audit{Failure: fmt.Sprintf("on %s, %v", rig.AsFault(err).Version.Short(), err)})
	case err != nil:
		return err
	}
	return l.record(ctx, record.KindAudit, record.Audit{Report: &report})
}
