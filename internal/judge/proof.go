package judge

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"pawl/internal/stats"
	"pawl/internal/trial"
)

const (
	longestProof = 200 // pairs
	// A proof is given up at this log-likelihood ratio of the target against
	// the margin, which loses about 3% of gains the size of the target.
	proofHopeless = -3.4
	// scarceRate is the false-keep rate of the one proof that scarce runs afford.
	scarceRate = 0.05
	// One proof may take a third of the time that is left, so that a marginal gain cannot starve the rest.
	proofTimeShare = 3
)

// shortestProof is in pairs. It is 8 at the default rate.
func shortestProof(rate float64) int { return max(stats.Agreements(rate)-2, 4) }

// proofPlan sets the first look so that even noise as coarse as a coin's, which
// a t-test cannot see in a few equal tosses, must fall the right way more often
// than the rate allows. The version's runs so far count as tosses if all did.
func (s *session) proofPlan(lead *gauge) stats.Plan {
	rate, tosses := s.cfg.Judge.FalseKeepRate, slices.Concat(s.warmUps[lead.Name], s.seen[lead.Name])
	first := stats.Agreements(rate / 4)
	if !slices.ContainsFunc(tosses, func(value float64) bool { return !lead.beats(value) }) {
		first = stats.Agreements(rate/2) - len(tosses)
	}
	return stats.Sequential(rate, max(first, shortestProof(rate)), longestProof)
}

// prove tests, on fresh pairs, that the version beats the champion on lead by
// more than its min_gain. If it does not, the ruling is a revert. The other
// gauges in riders are measured by the same runs.
func (s *session) prove(ctx context.Context, lead *gauge, plan stats.Plan, riders map[*gauge]Pairs) (bool, error) {
	proof := Proof{Evidence: Evidence{Test: lead.test(plan)}, MinGain: lead.minGain}
	var pairs Pairs
	var err error
	if lead.exact() && len(riders) == 0 {
		// There may be two tests, so each gets half the rate.
		plan.Alpha /= 2
		proof.Plan = stats.Fixed(plan.Alpha, stats.Agreements(plan.Alpha))
		pairs, err = s.repeat(ctx, lead, proof.Plan.Last())
	}
	if err == nil && pairs.After == nil {
		proof.Plan = plan
		pairs, err = s.pairUntilSettled(ctx, lead, proof, riders)
	}
	if err != nil {
		return false, err
	}
	proof.Evidence = lead.evidence(s.champion.Version, pairs, proof.Test)
	s.ruling.Proof = &proof
	if !proof.holds(lead.Goal, pairs) {
		lead.observePairs(pairs)
		s.revert(lead, "not proved: "+proof.String())
		return false, nil
	}
	proof.Finding = Better
	return true, nil
}

// repeat proves an exact gain by running the version on fresh seeds, with the
// champion beside it on the first and the last. Any disagreement gives no pairs.
func (s *session) repeat(ctx context.Context, lead *gauge, repeats int) (p Pairs, err error) {
	for n := 1; n <= repeats; n++ {
		versions := []trial.Version{s.ruling.Version}
		if n == 1 || n == repeats {
			versions = append(versions, s.champion.Version)
		}
		samples, err := s.round(ctx, "proof", []*gauge{lead}, 0, versions...)
		if err != nil {
			return Pairs{}, err
		}
		if !lead.exact() || !stats.Constant(s.seen[lead.Name]) {
			return Pairs{}, nil
		}
		p.After = append(p.After, samples[0].Values[lead.Name])
		if len(samples) > 1 {
			p.Before = append(p.Before, samples[1].Values[lead.Name])
		}
	}
	return p, nil
}

func (s *session) pairUntilSettled(ctx context.Context, lead *gauge, proof Proof, riders map[*gauge]Pairs) (Pairs, error) {
	pairs := riders
	if pairs == nil {
		pairs = map[*gauge]Pairs{}
	}
	pairs[lead] = Pairs{}
	gauges := where(s.gauges, func(g *gauge) bool { _, ok := pairs[g]; return ok })
	started, allowed := time.Now(), s.meter.Left().Time/proofTimeShare
	for n := 1; n <= proof.Plan.Last(); n++ {
		if err := s.pair(ctx, "proof", gauges, n, s.champion.Version, pairs); err != nil {
			return Pairs{}, err
		}
		if proof.holds(lead.Goal, pairs[lead]) {
			break
		}
		if s.outlook.Scarce {
			continue
		}
		overdue := time.Since(started) > allowed && slices.Contains(proof.Plan.Looks, n)
		if overdue || hopeless(proof.tamed(lead.Goal, pairs[lead]), lead.margin(pairs[lead].level()), proof.Noise) {
			break
		}
	}
	return pairs[lead], nil
}

// hopeless reports whether more pairs are unlikely to show a gain above margin.
// known is the deviation expected of a pair, or 0.
func hopeless(e stats.Estimate, margin, known float64) bool {
	const fewest, priorWeight = 3, 6
	if e.N < fewest {
		return false
	}
	sd := math.Sqrt((priorWeight*known*known + float64(e.N-1)*e.SD*e.SD) / float64(priorWeight+e.N-1))
	if sd = max(sd, e.SD); sd == 0 {
		return e.Mean <= margin
	}
	return float64(e.N)*stats.Evidence(e.Mean, margin, target(margin, sd), sd) < proofHopeless
}

// proveOnce is the one proof of a campaign with scarce runs. Its pairs serve the guards too.
func (s *session) proveOnce(ctx context.Context, lead *gauge) error {
	// Runs that were made before an interruption are not paid for again, but the pair in hand was lost.
	affordable := min(s.roundsLeft()+s.rig.Recallable()/s.facts.Cases, 2*longestProof) / 2
	plan := stats.Fixed(scarceRate, max(min(s.outlook.FinalPairs, affordable), 2))
	// A search that ended early leaves runs for a second look.
	if 2*affordable >= 3*s.outlook.FinalPairs {
		plan.Looks = append(plan.Looks, affordable)
	}
	guards := where(s.gauges, func(g *gauge) bool { return g != lead })
	riders := map[*gauge]Pairs{}
	for _, g := range guards {
		riders[g] = Pairs{}
	}
	if proved, err := s.prove(ctx, lead, plan, riders); err != nil || !proved {
		return err
	}
	tests := s.tests(stats.Fixed(falseVetoRate/float64(len(guards)), len(s.ruling.Proof.Pairs.After)))
	for _, g := range guards {
		guard, _ := g.stand(s.champion.Version, riders[g], tests[g])
		s.ruling.Guards = append(s.ruling.Guards, guard)
	}
	s.keepUnlessVetoed(lead)
	return nil
}

func (s *session) keepUnlessVetoed(lead *gauge) {
	for _, guard := range s.ruling.Guards {
		if guard.Veto {
			s.veto(s.gauge(guard.Metric), fmt.Sprintf("%s, beyond its tolerance", guard))
			return
		}
	}
	s.ruling.Verdict, s.ruling.Metric, s.ruling.Reason = trial.Keep, lead.Name, s.ruling.Proof.String()
}
