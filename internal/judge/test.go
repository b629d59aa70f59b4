package judge

import (
	"pawl/internal/config"
	"pawl/internal/stats"
)

// A Test is the terms of a comparison of one metric, fixed before its first pair.
type Test struct {
	Plan  stats.Plan `json:"plan"`
	Noise float64    `json:"noise"` // the deviation expected of a pair
	// Timing says that outliers may be the machine's, and are pulled in. Those
	// of any other metric are the version's own, and count in full.
	Timing bool `json:"timing,omitempty"`
	// Agreeing is how many pairs settle the matter if neither side varies; 0 leaves that to the plan.
	Agreeing int `json:"agreeing,omitempty"`
}

func (g *gauge) test(plan stats.Plan) Test {
	return Test{Plan: plan, Noise: g.noise().pair, Timing: g.timing}
}

// tests sets the terms for guards and reports, which take a metric's word that
// it is exact sooner than a proof does.
func (s *session) tests(plan stats.Plan) map[*gauge]Test {
	tests := map[*gauge]Test{}
	for _, g := range s.gauges {
		t := g.test(plan)
		if t.Agreeing = min(stats.Agreements(plan.Alpha), plan.Last()); g.exact() {
			t.Agreeing = 2
		}
		tests[g] = t
	}
	return tests
}

// tamed is the gain with outliers pulled in, whatever the metric. It may end a test, but never decides one.
func (t Test) tamed(goal config.Goal, p Pairs) stats.Estimate {
	return stats.Estimated(p.gains(goal), t.Noise)
}

func (t Test) gain(goal config.Goal, p Pairs) stats.Estimate {
	if t.Timing {
		return t.tamed(goal, p)
	}
	return stats.Raw(p.gains(goal))
}

func (t Test) agrees(p Pairs) bool {
	return t.Agreeing > 0 && len(p.After) >= t.Agreeing && p.constant()
}

// shows reports whether e, a gain or a loss in p, is shown to exceed margin.
func (t Test) shows(p Pairs, e stats.Estimate, margin float64) bool {
	if t.agrees(p) {
		return e.Mean > margin
	}
	return t.Plan.Shows(e, margin) || e.Outliers > 0 && t.Plan.Shows(e.Raw(), margin)
}
