// Package stats holds the arithmetic behind the judge's decisions. Everything
// here is a pure function of its samples, so evidence can be checked again
// from a record alone.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Estimate describes the mean of some samples.
type Estimate struct {
	N        int
	Mean, SD float64
	RawMean  float64 // with the outliers as they came
	Outliers int

	samples         []float64
	raised, lowered bool // outliers were pulled in from below, from above
}

const (
	fence       = 4 // an outlier lies this many robust deviations from the median
	fewSamples  = 48
	madToSD     = 1.4826 // scales a median absolute deviation to a normal's SD
	fewestTamed = 4      // below this, nothing can be called an outlier
)

// Estimated winsorises far outliers: each takes the value of the nearest
// ordinary sample. noise is a standard deviation known from elsewhere, or 0;
// it keeps a few samples that agree by chance from outlawing the rest. When
// more than a quarter lie outside the fence they are the distribution's shape,
// and stay.
func Estimated(samples []float64, noise float64) Estimate {
	e := Raw(samples)
	if e.SD == 0 {
		return e
	}
	sorted := slices.Sorted(slices.Values(samples))
	least, greatest := sorted[0], sorted[e.N-1]
	if e.Outliers = winsorise(sorted, noise); e.Outliers > 0 {
		e.raised, e.lowered = sorted[0] != least, sorted[e.N-1] != greatest
		e.Mean, e.SD = stat.MeanStdDev(sorted, nil)
	}
	return e
}

// Raw takes every sample as it came.
func Raw(samples []float64) Estimate {
	e := Estimate{N: len(samples), samples: samples}
	if !Constant(samples) {
		e.Mean, e.SD = stat.MeanStdDev(samples, nil)
	} else if e.N > 0 {
		e.Mean = samples[0] // a sum would round
	}
	e.RawMean = e.Mean
	return e
}

// Raw describes the same samples with their outliers left alone.
func (e Estimate) Raw() Estimate { return Raw(e.samples) }

func winsorise(sorted []float64, noise float64) (outliers int) {
	centre := median(sorted)
	distances := make([]float64, len(sorted))
	for i, x := range sorted {
		distances[i] = math.Abs(x - centre)
	}
	slices.Sort(distances)
	// A few samples tell their own spread so poorly that it gets a wider berth.
	reach := max(fence*noise, (fence+fewSamples/float64(len(sorted)))*madToSD*median(distances))
	if len(sorted) < fewestTamed || reach == 0 {
		return 0
	}
	first, _ := slices.BinarySearch(sorted, centre-reach)
	end, _ := slices.BinarySearch(sorted, math.Nextafter(centre+reach, math.Inf(1)))
	outliers = len(sorted) - (end - first)
	if 4*outliers > len(sorted) || Constant(sorted[first:end]) {
		return 0
	}
	for i, x := range sorted {
		sorted[i] = min(max(x, sorted[first]), sorted[end-1])
	}
	return outliers
}

func median(sorted []float64) float64 {
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Constant reports whether all samples are equal.
func Constant(samples []float64) bool {
	return !slices.ContainsFunc(samples, func(x float64) bool { return x != samples[0] })
}

// Reach is how far the true mean lies from Mean, on one given side, with probability alpha.
func (e Estimate) Reach(alpha float64) float64 {
	if e.SD == 0 {
		return 0
	}
	return Critical(alpha, float64(e.N-1)) * e.SD / math.Sqrt(float64(e.N))
}

// Negated describes the same samples with their signs turned.
func (e Estimate) Negated() Estimate {
	e.Mean, e.RawMean, e.raised, e.lowered = -e.Mean, -e.RawMean, e.lowered, e.raised
	e.samples = slices.Clone(e.samples)
	floats.Scale(-1, e.samples)
	return e
}

// signTest is the chance that a fair coin would put as many samples above margin.
func (e Estimate) signTest(margin float64) float64 {
	above := floats.Count(func(x float64) bool { return x > margin }, e.samples)
	return distuv.Binomial{N: float64(e.N), P: 0.5}.Survival(float64(above - 1))
}

// Critical is the value that Student's t exceeds with probability alpha.
func Critical(alpha, degrees float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: degrees}.Quantile(1 - alpha)
}
