package config

import (
	"regexp"
	"slices"
	"strings"
)

// timingGain is what code layout alone can move a benchmark by.
const timingGain = 0.02

var (
	nameWord   = regexp.MustCompile(`[\pL\d]+`)
	camelHump  = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	timingWord = regexp.MustCompile(`^((wall|cpu|run)?time|timings?|latenc(y|ies)|duration|elapsed|` +
		`(nano|micro|milli)?sec(ond)?s|[nuµμm]?sec|nanos|micros|millis|[nuµμm]s|minutes|` +
		`throughput|bandwidth|speed(up)?|[qrtf]ps|iops|[kmg]bps|[mgt]flops|p(50|75|9\d+))$`)
	perSecond = regexp.MustCompile(`(?i)([_/]s|per[_ ]?second)$`)
)

// IsTiming reports whether m is a time or a rate, which code layout and the
// machine's load can move. Seen says whether the output's unit showed so.
func (m Metric) IsTiming(seen bool) bool {
	if m.Timing != nil {
		return *m.Timing
	}
	return seen || namesTiming(m.From) || m.From != PeakMemory && namesTiming(m.Name)
}

func namesTiming(name string) bool {
	words := nameWord.FindAllString(strings.ToLower(camelHump.ReplaceAllString(name, "$1$3 $2$4")), -1)
	return slices.ContainsFunc(words, timingWord.MatchString) || perSecond.MatchString(name)
}

// Gain is the fraction by which m must improve for the gain to count.
func (m Metric) Gain(timing bool) float64 {
	switch {
	case m.MinGain != nil:
		return *m.MinGain
	case timing:
		return timingGain
	}
	return 0
}
