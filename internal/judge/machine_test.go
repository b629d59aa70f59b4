package judge

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"pawl/internal/budget"
	"pawl/internal/config"
	"pawl/internal/judge/rig"
	"pawl/internal/trial"
)

// A run is what a model of noise may depend on.
type run struct {
	random    *rand.Rand
	clock     int // in runs
	seed      uint64
	metric    string
	candidate bool // not the baseline
}

// A jitter gives the factor by which one run is off.
type jitter func(run) float64

func gaussian(sd float64) jitter {
	return func(r run) float64 { return 1 + sd*r.random.NormFloat64() }
}

// A machine stands in for the rig. Every metric of a version is 100 unless its levels say otherwise.
type machine struct {
	cfg       *config.Config
	meter     *budget.Meter
	random    *rand.Rand
	jitter    jitter
	levels    map[string]trial.Values // by tree
	checkTime time.Duration
	started   int // its clock at the start
	runs      int
	checks    int
}

var baseline = trial.Version{Commit: "base", Tree: "base"}

func (m *machine) Survey(ctx context.Context, round rig.Round, _ bool) (rig.Facts, trial.Sample, error) {
	round.Versions = []trial.Version{baseline}
	samples, _, err := m.Measure(ctx, round)
	if err != nil {
		return rig.Facts{}, trial.Sample{}, err
	}
	return rig.Facts{Cases: 1, Measure: time.Millisecond, Check: m.checkTime}, samples[0], nil
}

func (m *machine) Measure(_ context.Context, round rig.Round) ([]trial.Sample, int, error) {
	if err := m.meter.Reserve(len(round.Versions)); err != nil {
		return nil, 0, err
	}
	var samples []trial.Sample
	for _, v := range round.Versions {
		m.runs++
		values := trial.Values{}
		for _, name := range round.Metrics {
			level, set := m.levels[v.Tree][name]
			if !set {
				level = 100
			}
			values[name] = level * m.jitter(run{m.random, m.started + m.runs, round.Seed, name, v != baseline})
		}
		samples = append(samples, trial.Sample{Values: values})
	}
	return samples, len(samples), nil
}

func (m *machine) Check(context.Context, rig.Task, trial.Version) error { m.checks++; return nil }
func (m *machine) Build(context.Context, rig.Task, trial.Version) error { return nil }
func (m *machine) Scope(context.Context, trial.Version) error           { return nil }
func (m *machine) Release(trial.Version) error                          { return nil }
func (m *machine) Recallable() int                                      { return 0 }
func (m *machine) Resume(rig.Facts)                                     {}

// A court is the real judge on a simulated machine.
type court struct {
	*Judge
	*testing.T
	machine  *machine
	attempts int
}

// newCourt calibrates a judge with default settings on metrics that are to be minimised.
func newCourt(t *testing.T, seed uint64, noise jitter, runs int, metrics ...string) *court {
	cfg := &config.Config{Judge: config.Judge{FalseKeepRate: 0.001}}
	for _, name := range metrics {
		cfg.Metrics = append(cfg.Metrics, config.Metric{Name: name, From: name, Per: 1, Goal: config.Min, Tolerance: 0.02})
	}
	meter := budget.New(nil, budget.Amount{Runs: runs}, budget.Amount{})
	m := &machine{cfg: cfg, meter: meter, random: rand.New(rand.NewPCG(seed, 1)), jitter: noise, levels: map[string]trial.Values{}, checkTime: time.Minute}
	m.started = m.random.IntN(1000)
	c := &court{Judge: newJudge(cfg, m, meter, baseline, seed, func(Activity) {}), T: t, machine: m}
	calibration, err := c.Calibrate(t.Context(), 100)
	if err != nil {
		t.Fatal(err)
	}
	c.Restore(calibration)
	return c
}

func (c *court) version(levels trial.Values) trial.Version {
	c.attempts++
	name := fmt.Sprint("v", c.attempts)
	c.machine.levels[name] = levels
	return trial.Version{Commit: name, Tree: name}
}

func (c *court) try(levels trial.Values) Ruling {
	v := c.version(levels)
	return c.enter(c.Try(c.Context(), c.attempts, trial.Candidate{Version: v}))
}

func (c *court) enter(r Ruling, err error) Ruling {
	c.Helper()
	if err == nil {
		err = c.Enter(r)
	}
	if err != nil {
		c.Fatal(err)
	}
	return r
}
