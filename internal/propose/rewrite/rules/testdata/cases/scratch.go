package cases

import (
	"strconv"
	"strings"
)

// want make([]byte, 0, 64)
func YesTooSmall(s string, n int) string {
	b := make([]byte, 0, 5)
	b = strconv.AppendInt(b, int64(n), 10)
	b = append(b, s...)
	return string(b[1:])
}

// want parts := make([]string, 0, 8)
func YesJoined(s string) string {
	var parts []string
	for _, r := range s {
		parts = append(parts, string(r))
	}
	return strings.Join(parts, ",")
}

func NoEscapes(s string) []byte { b := make([]byte, 0, 5); b = append(b, s...); return b }

func NoCapacity(s string) int { b := make([]byte, 0, 5); b = append(b, s...); return cap(b) }

func NoNilTest(s string) bool { var b []byte; b = append(b, s...); return b == nil }

func NoReslice(s string) string { b := make([]byte, 0, 1); b = append(b, s...); return string(b[:4]) }

func NoAlias() string {
	b := make([]byte, 0, 1)
	b = append(b, 'a')
	x := append(b, 'x')
	b = append(b, 'y')
	return string(x) + string(b)
}

func NoGrowthUnderRange() (sum byte) {
	b := make([]byte, 0, 2)
	b = append(b, 1, 2)
	for _, c := range b {
		b = append(b, 0)
		b[1] = 9
		sum += c
	}
	return sum
}

// want slices := make([]string, 0, 8)
func YesNamedLikeAPackage(s string) string {
	var slices []string
	slices = append(slices, s)
	return strings.Join(slices, ",")
}
