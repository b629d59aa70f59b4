package judge

import (
	"context"
	"math"

	"pawl/internal/stats"
)

// The screen is Wald's sequential test, for each metric, of a gain the size of
// the target against none. These are log-likelihood ratios.
const (
	screenRejects = -2.8 // loses about 4% of gains the size of the target
	screenPasses  = 2.6  // lets about 4% of no-ops on to a proof; raised for many metrics
	oneRunAtMost  = 2.2  // so that no single run, a spike least of all, decides

	longestScreen = 30 // rounds
	// An unpaired screen rejects only once it has this many of the champion's runs to go by.
	fewestReferences = 16
)

// screen returns the one metric worth proving, or rules a revert and returns nil.
func (s *session) screen(ctx context.Context) (*gauge, error) {
	focus := s.focus()
	noisy := where(focus, func(g *gauge) bool { return !g.exact() })
	if len(noisy) < len(focus) {
		values, err := s.glance(ctx)
		if err != nil {
			return nil, err
		}
		better := where(focus, func(g *gauge) bool { return g.exact() && g.beats(values[g.Name]) })
		worse := where(focus, func(g *gauge) bool { return g.exact() && -g.gain(values[g.Name]) > g.Tolerance*math.Abs(g.level()) })
		if len(worse) > 0 && len(better)+len(noisy) > 0 {
			s.veto(worse[0], "worse than its tolerance allows")
			return nil, nil
		}
		if len(better) > 0 {
			return mostImproved(better, values), nil
		}
	}
	passed, err := s.screenNoisy(ctx, noisy)
	if err != nil {
		return nil, err
	}
	if len(passed) == 0 {
		s.revert(nil, "no gain")
		return nil, nil
	}
	return mostImproved(passed, s.means()), nil
}

// screenNoisy runs the candidate alone against what is known of the champion,
// at half the cost of pairs, unless pairs would do better.
func (s *session) screenNoisy(ctx context.Context, gauges []*gauge) ([]*gauge, error) {
	if len(gauges) == 0 {
		return nil, nil
	}
	if paired := where(gauges, (*gauge).needsPairs); 2*len(paired) < len(gauges) {
		passed, err := s.screenAlone(ctx, gauges)
		if len(passed) > 0 || err != nil {
			return passed, err
		}
		// The rejection stands unless a fresh run shows that the machine has changed.
		if _, err := s.round(ctx, "screen", gauges, 0, s.champion.Version); err != nil {
			return nil, err
		}
		gauges = where(gauges, (*gauge).needsPairs)
	}
	return s.screenInPairs(ctx, gauges)
}

func (g *gauge) needsPairs() bool {
	n := g.noise()
	quiet := g.screenTarget(n) > fourPairs*n.pair
	return n.shared || n.drifted || quiet
}

func (s *session) screenAlone(ctx context.Context, gauges []*gauge) ([]*gauge, error) {
	values := map[*gauge][]float64{}
	return sift(gauges, func(open []*gauge) error {
		samples, err := s.round(ctx, "screen", open, 0, s.ruling.Version)
		if err != nil {
			return err
		}
		for _, g := range open {
			values[g] = append(values[g], samples[0].Values[g.Name])
		}
		// A candidate that is not about to pass needs a better-known champion.
		vague := where(open, func(g *gauge) bool {
			return len(g.values) < min(max(fewestReferences, 2*len(values[g])), memory) && g.evidenceAlone(values[g]) < 1
		})
		if len(vague) > 0 {
			_, err = s.round(ctx, "screen", vague, 0, s.champion.Version)
		}
		return err
	}, func(g *gauge) float64 {
		// A third run costs less than the pair that it spares the proof; see proofPlan.
		if len(s.warmUps[g.Name])+len(values[g]) < 3 {
			return min(g.evidenceAlone(values[g]), 0)
		}
		return g.evidenceAlone(values[g])
	})
}

func (g *gauge) evidenceAlone(values []float64) float64 {
	n := g.noise()
	gains := make([]float64, len(values))
	for i, value := range values {
		gains[i] = Sign(g.Goal) * (value - n.level)
	}
	// The champion's own mean is uncertain, and the same error is in every gain.
	return evidence(gains, g.screenTarget(n), n.single) / (1 + float64(len(values))/float64(len(g.values)))
}

func (s *session) screenInPairs(ctx context.Context, gauges []*gauge) ([]*gauge, error) {
	pairs := map[*gauge]Pairs{}
	passed, err := sift(gauges, func(open []*gauge) error {
		return s.pair(ctx, "screen", open, 0, s.champion.Version, pairs)
	}, func(g *gauge) float64 {
		n := g.noise()
		return evidence(pairs[g].gains(g.Goal), g.screenTarget(n), n.pair)
	})
	for g, p := range pairs {
		g.observePairs(p)
	}
	return passed, err
}

func evidence(gains []float64, target, sd float64) (total float64) {
	for _, gain := range gains {
		step := math.Copysign(oneRunAtMost, gain-target/2-math.SmallestNonzeroFloat64)
		if sd > 0 {
			step = min(max(stats.Evidence(gain, 0, target, sd), -oneRunAtMost), oneRunAtMost)
		}
		total += step
	}
	return total
}

// sift measures the gauges that are still open until some pass or none is left.
func sift(open []*gauge, measure func(open []*gauge) error, weigh func(*gauge) float64) ([]*gauge, error) {
	passes := screenPasses + math.Log(float64(len(open)))
	for round := 1; len(open) > 0; round++ {
		if err := measure(open); err != nil {
			return nil, err
		}
		weights := map[*gauge]float64{}
		for _, g := range open {
			weights[g] = weigh(g)
		}
		if round == longestScreen {
			passes = 0
		}
		if passed := where(open, func(g *gauge) bool { return weights[g] > passes }); len(passed) > 0 || round == longestScreen {
			return passed, nil
		}
		open = where(open, func(g *gauge) bool { return weights[g] > screenRejects })
	}
	return nil, nil
}
