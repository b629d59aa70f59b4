package judge

import (
	"cmp"
	"math"
	"slices"

	"pawl/internal/config"
	"pawl/internal/judge/rig"
	"pawl/internal/stats"
	"pawl/internal/trial"
)

// A gauge is a metric, with what the judge has learned of its noise.
type gauge struct {
	config.Metric
	unit    string
	witness rig.Witness
	timing  bool
	minGain float64

	// anchor is the last champion that improved this metric. As a guard it is
	// compared with that version, so small losses cannot add up.
	anchor trial.Version
	values []float64 // the champion's latest
	gaps   []float64 // the latest differences within pairs, less their comparison's mean
}

// memory is how many values a gauge keeps: enough to know the noise to about
// 12%, and few enough to follow a machine that drifts.
const memory = 32

func newGauge(cfg *config.Config, m config.Metric, facts rig.Facts, baseline trial.Version) *gauge {
	timing := m.IsTiming(slices.Contains(facts.Timings, m.Name))
	return &gauge{
		Metric: m, unit: facts.Units[m.Name], witness: rig.WitnessOf(cfg, m),
		timing: timing, minGain: m.Gain(timing), anchor: baseline,
	}
}

// Sign is +1 where more is better and -1 where less is.
func Sign(goal config.Goal) float64 {
	if goal == config.Max {
		return 1
	}
	return -1
}

func latest(values []float64, more ...float64) []float64 {
	values = append(values, more...)
	return values[max(0, len(values)-memory):]
}

func (g *gauge) observe(value float64) { g.values = latest(g.values, value) }

func (g *gauge) observePairs(p Pairs) {
	gains := p.gains(g.Goal)
	e := stats.Estimated(gains, 0)
	if e.N < 2 {
		return
	}
	// Centring spends one degree of freedom, which this gives back.
	inflation := math.Sqrt(float64(e.N) / float64(e.N-1))
	for _, gain := range gains {
		g.gaps = latest(g.gaps, (gain-e.Mean)*inflation)
	}
}

// follow moves the gauge on to a new champion.
func (g *gauge) follow(keep Ruling) {
	e := keep.evidence(g.Name)
	g.values, g.gaps = latest(nil, e.Pairs.After...), nil
	g.observePairs(e.Pairs)
	if e.Finding == Better {
		g.anchor = keep.Version
	}
}

// exact reports whether the champion has given one value on every seed.
func (g *gauge) exact() bool { return len(g.values) > 1 && stats.Constant(g.values) }

// gain is how much better value is than the champion's mean.
func (g *gauge) gain(value float64) float64 { return Sign(g.Goal) * (value - g.level()) }

// beats reports whether value is better than the champion's mean by more than min_gain.
func (g *gauge) beats(value float64) bool { return g.gain(value) > g.margin(g.level()) }

func (g *gauge) level() float64 { return stats.Estimated(g.values, 0).Mean }

// noise describes the champion's runs.
type noise struct {
	level   float64
	single  float64 // the deviation of one run
	pair    float64 // the deviation of a difference within a pair
	shared  bool    // most of it is common to a pair's runs: it comes from the seed, or from drift
	drifted bool    // the latest runs stand apart from the rest
}

func (g *gauge) noise() noise {
	const recent = 4
	e := stats.Estimated(g.values, 0)
	n := noise{level: e.Mean, single: e.SD, pair: math.Sqrt2 * e.SD}
	if gaps := stats.Estimated(g.gaps, 0); gaps.N >= recent && gaps.SD < n.pair*sharedBelow(gaps.N) {
		n.pair, n.shared = gaps.SD, true
	}
	if split := e.N - recent; split >= recent {
		before, now := stats.Estimated(g.values[:split], 0), stats.Estimated(g.values[split:], e.SD)
		n.drifted = math.Abs(now.Mean-before.Mean) > (2.3+6/float64(split))*before.SD*math.Sqrt(1.0/recent+1/float64(split))
	}
	return n
}

// sharedBelow is the fraction of independent noise under which that of so many
// pairs shows pairing to pay. It tends to a half, where the two break even.
func sharedBelow(pairs int) float64 { return 0.5 - 0.8/float64(pairs) }

// target is the smallest gain worth pursuing, in the metric's units. It is the
// larger of one run's deviation, below which telling it from no change makes
// screens dear, and of what the longest proof can show to exceed the margin.
func target(margin, pairNoise float64) float64 {
	return max(pairNoise/math.Sqrt2, margin+0.42*pairNoise)
}

// fourPairs is a gain, in deviations of a pair, that about four pairs tell from none.
const fourPairs = 1.2

// screenTarget is the target, raised where pairing has cancelled a score's seed
// noise: what is left is small, and chasing it would double the screen's cost.
func (g *gauge) screenTarget(n noise) float64 {
	if n.shared && !g.timing {
		return max(target(g.margin(n.level), n.pair), fourPairs*n.pair)
	}
	return target(g.margin(n.level), n.pair)
}

func (g *gauge) margin(level float64) float64 { return g.minGain * math.Abs(level) }

func names(gauges []*gauge) []string {
	names := make([]string, len(gauges))
	for i, g := range gauges {
		names[i] = g.Name
	}
	return names
}

func where(gauges []*gauge, keep func(*gauge) bool) []*gauge {
	return slices.DeleteFunc(slices.Clone(gauges), func(g *gauge) bool { return !keep(g) })
}

// mostImproved is the gauge whose value is the best relative to the champion's, allowing for luck.
func mostImproved(gauges []*gauge, values trial.Values) *gauge {
	relative := func(g *gauge) float64 {
		value, ok := values[g.Name]
		if !ok {
			return math.Inf(-1)
		}
		return (g.gain(value) - 2*g.noise().single) / max(math.Abs(g.level()), math.SmallestNonzeroFloat64)
	}
	return slices.MaxFunc(gauges, func(a, b *gauge) int { return cmp.Compare(relative(a), relative(b)) })
}
