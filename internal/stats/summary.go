package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A Summary describes one version's samples of one metric. The percentiles are
// always of the samples as they came.
type Summary struct {
	N        int     `json:"n"`
	Mean     float64 `json:"mean"`
	SD       float64 `json:"sd"`
	Low      float64 `json:"low"` // of the mean's 95% interval
	High     float64 `json:"high"`
	P50      float64 `json:"p50"`
	P90      float64 `json:"p90"`
	P95      float64 `json:"p95"`
	P99      float64 `json:"p99"`
	Outliers int     `json:"outliers"`
}

// Tail95 is the probability on each side of a 95% interval.
const Tail95 = 0.025

// Summarise describes at least one sample. It counts the outliers, and pulls them in if told to.
func Summarise(samples []float64, pullIn bool) Summary {
	e := Estimated(samples, 0)
	outliers := e.Outliers
	if !pullIn {
		e = e.Raw()
	}
	sorted := slices.Sorted(slices.Values(samples))
	at := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	reach := e.Reach(Tail95)
	return Summary{
		N: e.N, Mean: e.Mean, SD: e.SD, Low: e.Mean - reach, High: e.Mean + reach,
		P50: median(sorted), P90: at(0.90), P95: at(0.95), P99: at(0.99), Outliers: outliers,
	}
}

// UnpairedReach is Estimate.Reach for the difference between the means of two
// independent summaries, by Welch's approximation.
func UnpairedReach(a, b Summary, alpha float64) float64 {
	var variance, denominator float64
	for _, s := range []Summary{a, b} {
		if s.SD > 0 {
			share := s.SD * s.SD / float64(s.N)
			variance += share
			denominator += share * share / float64(s.N-1)
		}
	}
	if variance == 0 {
		return 0
	}
	return Critical(alpha, variance*variance/denominator) * math.Sqrt(variance)
}
