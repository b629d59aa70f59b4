package campaign

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"pawl/internal/judge"
	"pawl/internal/judge/rig"
	"pawl/internal/record"
	"pawl/internal/trial"
	"pawl/internal/version"
)

func (l *lab) Submit(ctx context.Context, candidates ...trial.Candidate) ([]trial.Attempt, error) {
	for _, c := range candidates {
		i := slices.IndexFunc(l.pending, func(proposed trial.Candidate) bool { return reflect.DeepEqual(proposed, c) })
		if i < 0 {
			return nil, fmt.Errorf("%q is not a candidate that was proposed and is waiting to be judged", c.Title)
		}
		l.pending = slices.Delete(l.pending, i, i+1)
	}
	first, champion := len(l.Attempts), l.history.Champion.Version
	if len(l.replay) == 0 && l.mayGoOn(ctx) == nil {
		l.judge.Prepare(ctx, first+1, candidates, l.Jobs)
	}
	for _, c := range candidates {
		err := l.attempt(ctx, c, record.Attempt{}, func(number int) (judge.Ruling, error) {
			if err := l.mayGoOn(ctx); err != nil {
				return judge.Ruling{}, err
			}
			if c.Parent == champion {
				if err := l.restack(ctx, &c); err != nil {
					return judge.Ruling{}, err
				}
			}
			return l.judge.Try(ctx, number, c)
		})
		if err == nil {
			err = l.outlastOutage(ctx, suspiciousFailures)
		}
		// With scarce runs, whether patience has run out depends on what the improver installs next.
		if err == nil && (!l.impatient || !l.Calibration.Outlook.Scarce) {
			err = l.writeRows()
		}
		if err != nil {
			return l.History().Attempts[first:], err
		}
	}
	return l.History().Attempts[first:], nil
}

// restack merges a candidate onto a champion that was kept while it waited its
// turn, so that the two gains add up. If they conflict, it stands as it is.
func (l *lab) restack(ctx context.Context, c *trial.Candidate) error {
	champion := l.history.Champion.Version
	if c.Parent == champion || c.Failure != "" {
		return nil
	}
	merged, err := l.w.Repo.Replay(ctx, champion, []version.Step{{From: c.Parent, To: c.Version, Message: c.Title}})
	if errors.Is(err, version.ErrConflict) {
		c.Detail = strings.TrimSpace(c.Detail + "\n\nMade on an earlier champion, in place of what was kept since.")
		return nil
	}
	if err != nil {
		return err
	}
	c.Parent, c.Version = champion, append(merged, champion)[0]
	return l.pin(ctx, "versions/"+c.Version.Commit, c.Version)
}

func (l *lab) Nominate(ctx context.Context, v trial.Version) (trial.Attempt, error) {
	origin, err := l.origin(v)
	if err != nil {
		return trial.Attempt{}, err
	}
	c := origin.Candidate
	if titles := l.titlesSinceChampion(origin); len(titles) > 1 && len(l.Values) == 0 {
		c.Title, c.Detail = fmt.Sprintf("Apply %d edits, proved together", len(titles)), "- "+strings.Join(titles, "\n- ")
	}
	err = l.attempt(ctx, c, record.Attempt{Nominated: true}, func(number int) (judge.Ruling, error) {
		return l.judge.Nominate(ctx, number, c)
	})
	if err != nil {
		return trial.Attempt{}, err
	}
	l.unproved = l.unproved && v != l.history.Current.Version
	return l.history.Attempts[len(l.Attempts)-1], nil
}

func (l *lab) titlesSinceChampion(a trial.Attempt) (titles []string) {
	for a.Number > 0 && a.Version != l.history.Champion.Version {
		titles = append(titles, a.Title)
		a, _ = l.origin(a.Parent) // every parent has one
	}
	slices.Reverse(titles)
	return titles
}

// attempt has c ruled on, and makes the ruling part of the campaign. a holds the record's other fields.
func (l *lab) attempt(ctx context.Context, c trial.Candidate, a record.Attempt, rule func(number int) (judge.Ruling, error)) error {
	number := len(l.Attempts) + 1
	same := func(r record.Attempt) bool { return r.Number == number && r.Title == c.Title }
	a, live, err := call(ctx, l, record.KindAttempt, same, func() (_ record.Attempt, err error) {
		a.Ruling, err = rule(number)
		if a.Stalled, a.Spent = l.stalled+1, l.meter.Spent(); a.Verdict == trial.Keep {
			a.Stalled = 0
		}
		a.Impatient = l.patience > 0 && a.Stalled >= l.patience
		return a, err
	})
	if err != nil {
		return err
	}
	if err := l.judge.Enter(a.Ruling); err != nil {
		return err
	}
	l.Attempts, l.history.Attempts = append(l.Attempts, a), append(l.history.Attempts, a.Attempt)
	l.stalled, l.impatient, l.history.Champion = a.Stalled, a.Impatient, l.judge.Champion()
	if a.Verdict == trial.Keep {
		if err := l.pin(ctx, "champion", a.Version); err != nil {
			return err
		}
	}
	if a.Step != "" && a.Step != rig.Scope {
		l.failures = append(l.failures, a)
	} else if a.Runs > 0 {
		l.failures = nil
	}
	if live {
		l.observer.Attempt(a)
	}
	return nil
}
