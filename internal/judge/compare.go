package judge

import (
	"context"
	"errors"
	"math"
	"slices"

	"pawl/internal/budget"
	"pawl/internal/stats"
	"pawl/internal/trial"
)

// A Report sets one version against another on every metric.
type Report struct {
	Before     trial.Version    `json:"before"`
	After      trial.Version    `json:"after"`
	Metrics    []Comparison     `json:"metrics"`
	Improved   bool             `json:"improved"`      // some metric is shown better
	Regressed  []string         `json:"regressed"`     // shown worse: beyond their tolerance, or with nothing to show for it
	Cut        bool             `json:"cut,omitempty"` // the budget ran out before every metric was settled
	BeforeCard *trial.Scorecard `json:"before_scorecard,omitempty"`
	AfterCard  *trial.Scorecard `json:"after_scorecard,omitempty"`
}

// Close compares the champion with the baseline afresh, on code layouts that
// played no part in choosing it.
func (j *Judge) Close(ctx context.Context) (Report, error) {
	s := j.openFor("closing", 0, j.champion.Version)
	return s.compare(ctx, "closing", j.gauges, j.baseline, stats.Fixed(stats.Tail95, closingPairs), 2*longestProof)
}

// Audit compares the champion with the baseline on the audit command.
func (j *Judge) Audit(ctx context.Context) (Report, error) {
	s := j.openFor("audit", 0, j.champion.Version)
	s.audit = true
	clear(j.warm)
	pairs := closingPairs
	if j.outlook.Scarce {
		pairs = min(pairs, j.outlook.FinalPairs)
	}
	return s.compare(ctx, "audit", j.gauges, j.baseline, stats.Fixed(falseVetoRate/float64(len(j.gauges)), pairs), 3*longestProof)
}

// Compare checks after, and measures it against before until the named metrics,
// or else all, are settled. rate bounds the chance of a false finding in each direction.
func (j *Judge) Compare(ctx context.Context, before, after trial.Version, rate float64, metrics ...string) (Report, error) {
	s := j.openFor("compare", 0, after)
	if err := s.check(ctx); err != nil {
		return Report{}, err
	}
	gauges := where(j.gauges, func(g *gauge) bool { return len(metrics) == 0 || slices.Contains(metrics, g.Name) })
	return s.compare(ctx, "compare", gauges, before, comparePlan(rate, gauges), 0)
}

func comparePlan(rate float64, gauges []*gauge) stats.Plan {
	return stats.Sequential(rate/float64(len(gauges)), shortestProof(rate), longestProof)
}

func (s *session) compare(ctx context.Context, purpose string, gauges []*gauge, before trial.Version, plan stats.Plan, firstLayout int) (Report, error) {
	known, exact := s.knowledge()
	pairs, findings := map[*gauge]Pairs{}, map[*gauge]Finding{}
	open, cut := gauges, false
	for n := 1; len(open) > 0 && n <= plan.Last(); n++ {
		err := s.pair(ctx, purpose, open, firstLayout+n, before, pairs)
		if errors.Is(err, budget.ErrSpent) && n > 2 {
			cut = true
			break
		}
		if err != nil {
			return Report{}, err
		}
		open = where(open, func(g *gauge) bool {
			finding, settled := g.find(pairs[g], plan, known[g].pair, exact[g])
			findings[g] = finding
			return !settled
		})
	}
	r := Report{Before: before, After: s.ruling.Version, Cut: cut, BeforeCard: s.otherCard, AfterCard: s.ruling.Scorecard}
	for _, g := range gauges {
		c := g.evidence(before, pairs[g], plan, known[g].pair).Comparison
		c.Finding = findings[g]
		r.Metrics = append(r.Metrics, c)
	}
	s.weigh(&r)
	return r, nil
}

// find tests for a change beyond min_gain in either direction.
func (g *gauge) find(p Pairs, plan stats.Plan, noise float64, exact bool) (finding Finding, settled bool) {
	gain, margin := p.estimate(g.Goal, noise), g.margin(p.level())
	switch {
	case p.constant() && (exact && gain.N >= 2 || gain.N >= stats.Agreements(plan.Alpha)):
		return beyond(gain.Mean, 0, margin), true
	case plan.Shows(gain, margin):
		return Better, true
	case plan.Shows(gain.Negated(), margin):
		return Worse, true
	}
	// A fixed plan is there to estimate, and runs its course.
	quick := len(plan.Looks) > 1 && (gain.N >= plan.Looks[0] || p.constant() && gain.N > exactnessRuns)
	return NotShown, quick && hopeless(gain, margin, noise) && hopeless(gain.Negated(), margin, noise)
}

func beyond(gain, reach, margin float64) Finding {
	switch {
	case gain-reach > margin:
		return Better
	case -gain-reach > margin:
		return Worse
	}
	return NotShown
}

// weigh fills in what a report's findings come to.
func (j *Judge) weigh(r *Report) {
	r.Improved = slices.ContainsFunc(r.Metrics, func(c Comparison) bool { return c.Finding == Better })
	r.Regressed = []string{}
	for _, c := range r.Metrics {
		tolerated := j.gauge(c.Metric).Tolerance * math.Abs(c.Before.Mean)
		if c.Finding == Worse && (!r.Improved || math.Abs(c.Change.Mean) > tolerated) {
			r.Regressed = append(r.Regressed, c.Metric)
		}
	}
}

func (j *Judge) gauge(name string) *gauge {
	return j.gauges[slices.IndexFunc(j.gauges, func(g *gauge) bool { return g.Name == name })]
}
