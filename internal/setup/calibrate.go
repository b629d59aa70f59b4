package setup

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"pawl/internal/stats"
)

const (
	targetRun   = 40 * time.Millisecond
	trialRuns   = 5 // the shell counts CPU time in ticks of 10 ms, too coarse for one run
	maxOverhead = 0.25
)

func (b *benchmark) benchtime() string { return strconv.Itoa(b.iterations) + "x" }

// pace sets the iterations, to two digits, that fill a run at so many nanoseconds each.
func (b *benchmark) pace(nanoseconds float64) {
	n := min(max(float64(targetRun)/nanoseconds, 1), 1e9)
	step := max(1, math.Pow10(int(math.Log10(n))-1))
	b.iterations = int(math.Round(n/step) * step)
}

// calibrate chooses each benchmark's iterations and measure, and drops those that fail on the way.
func (s *survey) calibrate(ctx context.Context, benchmarks []*benchmark) ([]*benchmark, error) {
	s.progress("Timing the benchmarks")
	estimates, err := s.soundProbes(ctx, benchmarks, 1, func(*benchmark) string { return "10ms" })
	if err != nil {
		return nil, err
	}
	var doubtful []*benchmark
	for _, p := range estimates {
		p.pace(p.nanoseconds())
		doubtful = append(doubtful, p.benchmark)
	}
	// A poor showing may be the estimate's fault or a busy moment's, so it gets a second trial.
	for range 2 {
		if doubtful, err = s.trial(ctx, doubtful); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(benchmarks, func(b *benchmark) bool { return b.iterations == 0 }), nil
}

// trial runs benchmarks as the judge will, and returns those that CPU time would measure poorly.
func (s *survey) trial(ctx context.Context, benchmarks []*benchmark) (poor []*benchmark, err error) {
	probes, err := s.soundProbes(ctx, benchmarks, trialRuns, (*benchmark).benchtime)
	if err != nil || len(probes) == 0 {
		return nil, err
	}
	share, err := s.cpuShare(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range probes {
		if p.printed = p.objection(share); p.printed != "" {
			poor = append(poor, p.benchmark)
			p.pace(p.nanoseconds())
		} else {
			p.pace(p.cpuPerIteration()) // which load on the machine does not inflate
		}
	}
	return poor, nil
}

// objection says why the process's CPU time would not follow the benchmark's loop, if it would not.
func (p probe) objection(cpuShare float64) string {
	switch cpu := p.cpuPerIteration(); {
	case len(p.timings()) > 1:
		return "it cannot be run alone"
	case cpu > (1+maxOverhead)*stats.Raw(p.samples()).Mean: // the same runs, however the machine's speed varied
		return "much of its process's time is spent outside the timed loop"
	case cpu < p.nanoseconds()*cpuShare/2:
		return "it mostly waits"
	}
	return ""
}

func (p probe) cpuPerIteration() float64 {
	iterations := p.iterations
	if iterations > 1 {
		iterations++ // package testing first runs one on its own
	}
	return float64(p.cpu) / trialRuns / float64(iterations)
}

// cpuShare is how much of a core a busy process gets just now. It tells a
// benchmark that waits from one that is kept waiting.
func (s *survey) cpuShare(ctx context.Context) (float64, error) {
	result, err := s.Shell(ctx, `i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done`)
	return min(1, float64(result.CPU)/float64(max(1, result.Wall))), err
}

// soundProbes returns the probes that gave a time, and leaves out the other benchmarks.
func (s *survey) soundProbes(ctx context.Context, benchmarks []*benchmark, runs int, benchtime func(*benchmark) string) ([]probe, error) {
	probes, err := s.probe(ctx, benchmarks, runs, benchtime)
	return slices.DeleteFunc(probes, func(p probe) bool {
		_, err := p.output.Reading(p.reading(), false)
		if p.failure == "" && err == nil && p.nanoseconds() > 0 {
			return false
		}
		s.leaveOut(p)
		return true
	}), err
}

func (s *survey) leaveOut(p probe) {
	p.iterations = 0
	s.note("Benchmark %s is left out: it %s.", p.benchmark, cmp.Or(p.failure, "is skipped, or reports no ns/op"))
}
