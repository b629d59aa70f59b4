package judge

import (
	"context"
	"math"
	"slices"

	"pawl/internal/stats"
	"pawl/internal/trial"
)

const (
	// falseVetoRate is shared by all guards, each at the very edge of its tolerance.
	falseVetoRate = 0.05
	shortestGuard = 4 // pairs
	longestGuard  = 40
)

// guard compares the version with each other metric's anchor, until one vetoes or all are settled.
func (s *session) guard(ctx context.Context, lead *gauge) error {
	proof := s.ruling.Proof
	// A gain smaller than the tolerance may not even win back what earlier keeps gave up.
	owed := lead.anchor.Tree != s.champion.Version.Tree && math.Abs(proof.Change.Mean) <= lead.Tolerance*math.Abs(proof.Before.Mean)
	open := where(s.gauges, func(g *gauge) bool { return g != lead || owed })
	plan := stats.Sequential(falseVetoRate/float64(len(open)), shortestGuard, longestGuard)
	known, exact := s.knowledge()
	pairs := map[*gauge]Pairs{}
	for n := 1; len(open) > 0; n++ {
		for waiting := open; len(waiting) > 0; {
			anchor := waiting[0].anchor
			if err := s.pair(ctx, "guard", where(waiting, func(g *gauge) bool { return g.anchor == anchor }), n, anchor, pairs); err != nil {
				return err
			}
			waiting = where(waiting, func(g *gauge) bool { return g.anchor != anchor })
		}
		open = where(open, func(g *gauge) bool {
			guard, settled := g.stand(g.anchor, pairs[g], plan, known[g], exact[g])
			if settled {
				s.ruling.Guards = append(s.ruling.Guards, guard)
			}
			return !settled
		})
		if slices.ContainsFunc(s.ruling.Guards, func(g Guard) bool { return g.Veto }) {
			break
		}
	}
	order := names(s.gauges)
	slices.SortFunc(s.ruling.Guards, func(a, b Guard) int { return slices.Index(order, a.Metric) - slices.Index(order, b.Metric) })
	return nil
}

// knowledge is what was known of each gauge before a comparison adds to it.
func (s *session) knowledge() (map[*gauge]noise, map[*gauge]bool) {
	known, exact := map[*gauge]noise{}, map[*gauge]bool{}
	for _, g := range s.gauges {
		known[g], exact[g] = g.noise(), g.exact()
	}
	return known, exact
}

// stand is a guard's position after some pairs, and whether more could change it.
func (g *gauge) stand(against trial.Version, p Pairs, plan stats.Plan, known noise, exact bool) (guard Guard, settled bool) {
	gain := p.estimate(g.Goal, known.pair)
	loss, tolerated := gain.Negated(), g.Tolerance*math.Abs(p.level())
	var veto, cleared, better, promising bool
	switch {
	case exact && p.constant() && gain.N >= 2:
		veto, cleared, better = loss.Mean > tolerated, loss.Mean <= tolerated, gain.Mean > 0
	case gain.N >= min(shortestGuard, plan.Last()):
		veto, better = plan.Shows(loss, tolerated), gain.Mean-plan.Reach95(gain) > g.margin(p.level())
		// A loss within half a deviation of the tolerance is out of reach of the longest test.
		cleared = loss.Mean+loss.Reach(0.05) <= tolerated+loss.SD/2
		// A large gain on the side must move the anchor, or a later keep could give it back unseen.
		promising = !better && gain.Mean > tolerated+gain.SD/2 && gain.N < longestGuard/3
	}
	if settled = veto || cleared && !promising || gain.N >= plan.Last(); !settled {
		return Guard{}, false
	}
	guard = Guard{Evidence: g.evidence(against, p, plan, known.pair), Veto: veto, Doubt: !veto && !cleared}
	if veto {
		guard.Finding = Worse
	} else if better {
		guard.Finding = Better
	}
	return guard, true
}
