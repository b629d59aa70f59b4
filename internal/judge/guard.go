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
	shortestGuard = 6 // pairs
	longestGuard  = 100
	// A large gain on the side is followed for this many pairs.
	longestAside = 14
)

// guard compares the version with each other metric's anchor, until one vetoes or all are settled.
func (s *session) guard(ctx context.Context, lead *gauge) error {
	proof := s.ruling.Proof
	// A gain smaller than the tolerance may not even win back what earlier keeps gave up.
	owed := lead.anchor.Tree != s.champion.Version.Tree && math.Abs(proof.Change.Mean) <= lead.Tolerance*math.Abs(proof.Before.Mean)
	open := where(s.gauges, func(g *gauge) bool { return g != lead || owed })
	tests := s.tests(stats.Sequential(falseVetoRate/float64(len(open)), shortestGuard, longestGuard))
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
			guard, settled := g.stand(g.anchor, pairs[g], tests[g])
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

// stand is a guard's position after some pairs, and whether more could change it.
func (g *gauge) stand(against trial.Version, p Pairs, t Test) (guard Guard, settled bool) {
	gain := t.gain(g.Goal, p)
	if gain.N < min(shortestGuard, t.Plan.Last()) && !t.agrees(p) {
		return Guard{}, false
	}
	loss, tolerated := gain.Negated(), g.Tolerance*math.Abs(p.level())
	veto := t.shows(p, loss, tolerated)
	// A loss within half a deviation of the tolerance is too near it to be worth chasing.
	// An outlier may be the version's own doing, so it has to be outweighed.
	cleared := max(loss.Mean+loss.Reach(0.05), loss.RawMean) <= tolerated+t.tamed(g.Goal, p).SD/2
	better := gain.Mean-t.Plan.Reach95(gain) > g.margin(p.level())
	// A large gain on the side must move the anchor, or a later keep could give it back unseen.
	promising := !better && gain.SD > 0 && gain.Mean > tolerated+gain.SD/2 && gain.N < longestAside
	if settled = veto || cleared && !promising || gain.N >= t.Plan.Last(); !settled {
		return Guard{}, false
	}
	guard = Guard{Evidence: g.evidence(against, p, t), Veto: veto, Doubt: !veto && !cleared}
	if veto {
		guard.Finding = Worse
	} else if better {
		guard.Finding = Better
	}
	return guard, true
}
