package judge

import (
	"context"
	"slices"

	"pawl/internal/judge/rig"
	"pawl/internal/stats"
	"pawl/internal/trial"
)

// A Point is a version's recorded values.
type Point struct {
	Commit  string                   `json:"commit"`
	Metrics map[string]stats.Summary `json:"metrics"`
}

// Point summarises the calibration of v.
func (c Calibration) Point(v trial.Version) Point {
	p := Point{Commit: v.Commit, Metrics: map[string]stats.Summary{}}
	for name, values := range c.Values {
		p.Metrics[name] = stats.Summarise(values, slices.Contains(c.Timings, name))
	}
	return p
}

// Track sets the calibrated baseline, whose point is now, against an earlier
// point. Noisy metrics are measured again in pairs when that point's version
// is at hand and still runs, since its numbers may be another machine's or
// another day's. It reports whether they all could be.
func (j *Judge) Track(ctx context.Context, now, then Point, thenVersion *trial.Version) (r Report, paired bool, err error) {
	plan := comparePlan(j.cfg.Judge.FalseKeepRate, j.gauges)
	shared := where(j.gauges, func(g *gauge) bool { _, ok := then.Metrics[g.Name]; return ok })
	noisy := where(shared, func(g *gauge) bool { return now.Metrics[g.Name].SD > 0 || then.Metrics[g.Name].SD > 0 })
	var fresh Report
	if thenVersion != nil && len(noisy) > 0 {
		fresh, _, err = j.openFor("track", 0, j.baseline).compare(ctx, "track", noisy, *thenVersion, plan, 0)
		if fault := rig.AsFault(err); err != nil && (fault == nil || fault.Version.Tree == j.baseline.Tree) {
			return Report{}, false, err
		}
	}
	r = Report{Before: trial.Version{Commit: then.Commit}, After: j.baseline, Cut: fresh.Cut}
	for _, g := range shared {
		if i := slices.IndexFunc(fresh.Metrics, func(c Comparison) bool { return c.Metric == g.Name }); i >= 0 {
			r.Metrics = append(r.Metrics, fresh.Metrics[i])
			continue
		}
		before, after := then.Metrics[g.Name], now.Metrics[g.Name]
		c := g.comparison(before, after, after.Mean-before.Mean, stats.UnpairedReach(before, after, stats.Tail95))
		c.Finding = beyond(Sign(g.Goal)*c.Change.Mean, stats.UnpairedReach(before, after, plan.Alpha), g.margin(before.Mean))
		r.Metrics = append(r.Metrics, c)
	}
	j.weigh(&r)
	return r, len(fresh.Metrics) == len(noisy), nil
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
