package setup

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestPaceFillsARunToTwoDigits(t *testing.T) {
	for nanoseconds, want := range map[float64]int{10_000: 4000, 1234: 32_000, 7e6: 6, 9e8: 1, 0: 1e9} {
		var b benchmark
		if b.pace(nanoseconds); b.iterations != want {
			t.Errorf("at %v ns: got %d, want %d", nanoseconds, b.iterations, want)
		}
	}
}

func TestWhenCPUTimeIsAPoorMeasure(t *testing.T) {
	const loop = "BenchmarkA 1000 40000 ns/op\n"
	for _, c := range []struct {
		printed   string
		cpuPerRun time.Duration
		cpuShare  float64
		want      string
	}{
		{loop, 43 * time.Millisecond, 1, ""},
		{loop, 60 * time.Millisecond, 1, "outside the timed loop"},
		{loop, 10 * time.Millisecond, 1, "waits"},
		{loop, 10 * time.Millisecond, 0.25, ""},
		{loop + "BenchmarkA/b 1000 1 ns/op\n", 43 * time.Millisecond, 1, "alone"},
	} {
		p, err := readProbe(&benchmark{name: "BenchmarkA", iterations: 1000}, c.printed, "0", []string{(trialRuns * c.cpuPerRun).String()})
		if got := p.objection(c.cpuShare); err != nil || (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestSpreadSharesOutTheLimit(t *testing.T) {
	var groups [][]*benchmark
	for i, size := range []int{9, 0, 1, 2} {
		groups = append(groups, nil)
		for j := range size {
			groups[i] = append(groups[i], &benchmark{pkg: &goPackage{dir: "."}, name: fmt.Sprintf("%c%d", 'a'+i, j)})
		}
	}
	picked, left := spread(groups, 6)
	if want := []string{"a0", "a3", "a6", "c0", "d0", "d1"}; !slices.Equal(labels(picked), want) || len(left) != 6 {
		t.Errorf("picked %v and left %v; want %v", picked, left, want)
	}
}
