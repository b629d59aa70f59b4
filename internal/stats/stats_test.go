package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSummaryPullsInAndCountsOutliers(t *testing.T) {
	samples := []float64{1000}
	for i := 1; i < 100; i++ {
		samples = append(samples, float64(i))
	}
	s := Summarise(samples, true)
	if raw := Summarise(samples, false); raw.Outliers != 1 || raw.Mean != 59.5 {
		t.Errorf("%+v", raw)
	}
	if s.Outliers != 1 || s.P50 != 50.5 || s.P90 != 90 || s.P95 != 95 || s.P99 != 99 || math.Abs(s.Mean-50.49) > 1e-9 {
		t.Errorf("%+v", s)
	}
	if samples[0] != 1000 {
		t.Error("the samples were altered")
	}
}

func TestASecondModeIsNotOutliers(t *testing.T) {
	if e := Estimated([]float64{1, 1.01, 0.99, 1.02, 0.98, 9, 9, 9}, 0); e.Outliers != 0 || e.Mean != e.RawMean {
		t.Errorf("%+v", e)
	}
}

func TestCritical(t *testing.T) {
	if got := Critical(Tail95, 10); math.Abs(got-2.228) > 0.001 {
		t.Errorf("t(0.975, 10) = %v, want 2.228", got)
	}
}

func TestPlanKeepsItsRateWhenWatchedThroughout(t *testing.T) {
	const trials, alpha = 4000, 0.05
	random, plan := rand.New(rand.NewPCG(1, 2)), Sequential(alpha, 4, 40)
	shown, missed := 0, 0
	for range trials {
		var samples []float64
		everShown, everMissed := false, false
		for n := 1; n <= plan.Last(); n++ {
			samples = append(samples, random.NormFloat64())
			e := Estimated(samples, 0)
			everShown = everShown || plan.Shows(e, 0)
			everMissed = everMissed || slices.Contains(plan.Looks, n) && math.Abs(e.Mean) > plan.Reach95(e)
		}
		if everShown {
			shown++
		}
		if everMissed {
			missed++
		}
	}
	if shown > alpha*trials || missed > 0.05*trials {
		t.Errorf("of %d nulls, %d were shown to be gains and %d left their interval", trials, shown, missed)
	}
}

func TestUnpairedReach(t *testing.T) {
	noisy := Summary{N: 11, SD: math.Sqrt(11)}
	if got := UnpairedReach(noisy, Summary{N: 1}, Tail95); math.Abs(got-2.228) > 0.001 {
		t.Errorf("against an exact value: %v, want 2.228", got)
	}
	if got := UnpairedReach(noisy, noisy, Tail95); math.Abs(got-2.086*math.Sqrt2) > 0.001 {
		t.Errorf("against its like: %v, want t(0.975, 20) times the root of 2", got)
	}
}
