package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Plan is a group-sequential t-test: it may conclude only at the sample
// sizes in Looks, which share Alpha. By the union bound its error rate
// is at most Alpha wherever, and for whatever reason, it is stopped.
type Plan struct {
	Alpha float64 `json:"alpha"`
	Looks []int   `json:"looks"`
}

// Sequential plans looks from first to about last, each half as large again as the one before.
func Sequential(alpha float64, first, last int) Plan {
	p := Plan{Alpha: alpha, Looks: []int{first}}
	for n := first; n < last; {
		n += (n + 1) / 2
		p.Looks = append(p.Looks, n)
	}
	return p
}

// Fixed plans one look.
func Fixed(alpha float64, n int) Plan { return Plan{Alpha: alpha, Looks: []int{n}} }

// Last is the largest sample size.
func (p Plan) Last() int { return p.Looks[len(p.Looks)-1] }

// share is the part of alpha that goes to a look. The first gets a third, so that plain gains are settled at once.
func (p Plan) share(alpha float64, n int) float64 {
	switch {
	case len(p.Looks) < 3:
		return alpha / float64(len(p.Looks))
	case n == p.Looks[0]:
		return alpha / 3
	}
	return alpha * 2 / 3 / float64(len(p.Looks)-1)
}

// Shows reports whether e proves its mean to be above margin.
func (p Plan) Shows(e Estimate, margin float64) bool {
	alpha := p.share(p.Alpha, e.N)
	if e.SD == 0 {
		return e.N >= Agreements(alpha) && e.Mean > margin
	}
	if !slices.Contains(p.Looks, e.N) || e.Mean-e.Reach(alpha) <= margin {
		return false
	}
	// Student's t is fooled by a few tosses of a coin, and what looks like an
	// outlier against the claim may be a real cost. Then the signs must agree too.
	const few = 20
	if e.raised || e.N < few && p.Last() >= few {
		unanimous := floats.Min(e.samples) > margin
		return e.RawMean > margin && (unanimous || e.signTest(margin) <= alpha)
	}
	return true
}

// Reach95 is the half-width of a 95% interval that holds at every look at once.
func (p Plan) Reach95(e Estimate) float64 { return e.Reach(p.share(Tail95, e.N)) }

// Agreements is how many equal results it takes to rule out, at level alpha, a
// tossed coin that fell one way each time.
func Agreements(alpha float64) int { return int(math.Ceil(-math.Log2(alpha))) }

// Evidence is Wald's log-likelihood ratio that one normal sample with the
// given deviation has mean high rather than low.
func Evidence(sample, low, high, sd float64) float64 {
	return (high - low) * (sample - (low+high)/2) / (sd * sd)
}
