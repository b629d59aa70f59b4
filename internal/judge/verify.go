package judge

import (
	"errors"
	"fmt"
	"slices"

	"pawl/internal/config"
	"pawl/internal/trial"
)

// Verify works a keep's test out again from its recorded pairs, and checks that
// it was a proof against champion on the terms that cfg sets.
func (r Ruling) Verify(cfg *config.Config, champion trial.Version, scarce bool) error {
	if err := r.verify(cfg, champion, scarce); err != nil {
		return fmt.Errorf("attempt %d is recorded as a keep, but %w", r.Number, err)
	}
	return nil
}

func (r Ruling) verify(cfg *config.Config, champion trial.Version, scarce bool) error {
	p, rate := r.Proof, cfg.Judge.FalseKeepRate
	if scarce {
		rate = scarceRate
	}
	if p == nil || len(p.Pairs.Before) == 0 || len(p.Pairs.After) == 0 {
		return errors.New("it has no proof")
	}
	lead := slices.IndexFunc(cfg.Metrics, func(m config.Metric) bool { return m.Name == p.Metric })
	switch {
	case !r.Checked:
		return errors.New("its checks did not pass")
	case p.Against.Tree != champion.Tree:
		return errors.New("its proof is not against the champion")
	case lead < 0 || p.Agreeing != 0 || len(p.Plan.Looks) == 0 || p.Plan.Alpha <= 0 || p.Plan.Alpha > rate || p.MinGain < cfg.Metrics[lead].Gain(cfg.Metrics[lead].IsTiming(false)):
		return errors.New("its proof is not on the configured terms")
	case !p.holds(cfg.Metrics[lead].Goal, p.Pairs):
		return errors.New("its pairs do not show a gain")
	}
	for _, m := range cfg.Metrics {
		switch e := r.evidence(m.Name); {
		case e == nil || len(e.Pairs.Before) == 0 || len(e.Pairs.After) == 0 || len(e.Plan.Looks) == 0 || e.Plan.Alpha <= 0 || e.Plan.Alpha > 0.5:
			return fmt.Errorf("%s was not guarded", m.Name)
		case e.lost(m.Goal, m.Tolerance):
			return fmt.Errorf("its pairs show %s to have vetoed it", m.Name)
		}
	}
	return nil
}
