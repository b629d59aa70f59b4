package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const decimal = `(\d+\.?\d*|\.\d+)`

var (
	barePattern       = regexp.MustCompile(`^` + decimal + `(e[-+]?\d+)?$`)
	percentagePattern = regexp.MustCompile(`^` + decimal + `\s*%$`)
	sizePattern       = regexp.MustCompile(`^` + decimal + `\s*[a-z]+$`)
	durationPart      = regexp.MustCompile(decimal + `\s*([a-z]+)\s*`)
)

var durationUnits = map[string]time.Duration{
	"ms": time.Millisecond,
	"s":  time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour, "days": 24 * time.Hour,
}

// spell gives an amount as lower-case text.
func spell(value any) string { return strings.ToLower(strings.TrimSpace(fmt.Sprint(value))) }

// bare reports whether value is a number with no unit. Only 0 is then unambiguous.
func bare(value any) (float64, bool) {
	n, err := strconv.ParseFloat(spell(value), 64)
	return n, err == nil && barePattern.MatchString(spell(value))
}

func needsUnit(n float64, one, another string) error {
	if n == 0 {
		return nil
	}
	return fmt.Errorf("%s has no unit; write %q or %q, whichever you mean", plain(n), one, another)
}

func plain(n float64) string { return humanize.FtoaWithDigits(n, 6) }

// percentage reads "2%" as 0.02.
func percentage(value any) (float64, error) {
	if n, ok := bare(value); ok {
		return 0, needsUnit(n, plain(n)+"%", plain(100*n)+"%")
	}
	if m := percentagePattern.FindStringSubmatch(spell(value)); m != nil {
		return strconv.ParseFloat(m[1]+"e-2", 64)
	}
	return 0, expected(`a percentage such as "2%"`, value)
}

// probability reads 0.001 or "0.1%".
func probability(value any) (float64, error) {
	p, err := number(value)
	if err != nil {
		p, err = percentage(value)
	}
	if err != nil || p <= 0 || p >= 0.5 {
		return 0, expected("a probability above 0 and below 0.5, such as 0.001", value)
	}
	return p, nil
}

// duration reads "90s", "1h30m" or "2 days".
func duration(value any) (time.Duration, error) {
	if n, ok := bare(value); ok {
		return 0, needsUnit(n, plain(n)+"s", plain(n)+"m")
	}
	total := 0.0
	rest := durationPart.ReplaceAllStringFunc(spell(value), func(part string) string {
		m := durationPart.FindStringSubmatch(part)
		n, err := strconv.ParseFloat(m[1], 64)
		unit, known := durationUnits[m[2]]
		if err != nil || !known {
			return part
		}
		total += n * float64(unit)
		return ""
	})
	if rest != "" || spell(value) == "" || total >= math.MaxInt64 {
		return 0, expected(`a duration such as "90s", "1h30m" or "2d"`, value)
	}
	return time.Duration(math.Round(total)), nil
}

// size reads "4GiB" or "500 MB" as bytes.
func size(value any) (int64, error) {
	if n, ok := bare(value); ok {
		return 0, needsUnit(n, plain(n)+"MiB", plain(n)+"GiB")
	}
	// ParseBytes alone would drop the comma of "1,5GB".
	n, err := humanize.ParseBytes(spell(value))
	if err != nil || !sizePattern.MatchString(spell(value)) || n > math.MaxInt64 {
		return 0, expected(`a size such as "4GiB" or "500MB"`, value)
	}
	return int64(n), nil
}
