package metric

import (
	"math"
	"strconv"
	"strings"
)

// A step is one unit of a ladder, and how many of it make the next.
type step struct {
	unit string
	next float64
}

var (
	timeLadder = []step{{"ns", 1000}, {"µs", 1000}, {"ms", 1000}, {"s", math.Inf(1)}}
	sizeLadder = []step{{"B", 1024}, {"KiB", 1024}, {"MiB", 1024}, {"GiB", 1024}, {"TiB", math.Inf(1)}}
)

// Format writes a value for people: times and sizes to three digits in the
// handiest unit, anything else to six.
func Format(value float64, unit string) string {
	head, tail := cutUnit(unit)
	switch {
	case unit == defaultUnit:
		return climb(value, timeLadder)
	case head == "s":
		return climb(value*1e9, timeLadder) + tail
	case head == "B":
		return climb(value, sizeLadder) + tail
	case unit == "%":
		return significant(value, 6) + unit
	}
	return strings.TrimSpace(significant(value, 6) + " " + unit)
}

func climb(value float64, ladder []step) string {
	for len(ladder) > 1 && math.Round(math.Abs(value)) >= ladder[0].next {
		value, ladder = value/ladder[0].next, ladder[1:]
	}
	return significant(value, 3) + ladder[0].unit
}

// significant rounds to so many digits, but keeps a whole part whole: counts
// that differ by one must not look alike.
func significant(value float64, digits int) string {
	if size := math.Abs(value); size >= math.Pow10(digits-1) && size < 1e15 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}
