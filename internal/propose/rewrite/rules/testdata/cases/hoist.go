package cases

import (
	"fmt"
	"regexp"
	"strings"
)

// want // Whole numbers.\nvar yesCompileDigits = regexp.MustCompile(`[0-9]+`) // unsigned
func YesCompile(s string) []string {
	// Whole numbers.
	digits := regexp.MustCompile(`[0-9]+`) // unsigned
	return digits.FindAllString(s, -1)
}

// want yesReplacerReplacer2.Replace(s)
func YesReplacer(s string) string {
	s = strings.NewReplacer("a", "b").Replace(s)
	return strings.NewReplacer("b", "c").Replace(s)
}

// want ok := yesMatchRegexp2.MatchString(s)
func YesMatch(s string) bool {
	re, _ := regexp.Compile("b")
	ok, _ := regexp.MatchString("^a", s)
	return ok || re.MatchString(s)
}

func NoBadPattern(s string) bool { return regexp.MustCompile("(").MatchString(s) }

func NoVariablePattern(s string) bool { return regexp.MustCompile(s).MatchString("a") }

func NoLongest(s string) string {
	re := regexp.MustCompile("1|1.2")
	first := re.FindString(s)
	re.Longest()
	return first
}

func NoLocalConstant(s string) bool {
	const pattern = "a"
	return regexp.MustCompile(pattern).MatchString(s)
}

var early = fmt.Sprint(eager{})

type eager struct{}

// String runs while early is initialized, by a route that Go does not trace.
func (eager) String() string { return regexp.MustCompile("a").ReplaceAllString("a", "b") }

func NoUseBeforeInit() string { return early }
