package cases

import (
	"regexp"
	"strings"
)

var letter = regexp.MustCompile(`(\pL)`)

// want range s {
func YesRange(s string) (sum rune) {
	for _, r := range []rune(s) {
		sum += r
	}
	return sum
}

// want bytes.HasPrefix(p, []byte("a"))
func YesSearch(p []byte) bool { return strings.HasPrefix(string(p), "a") }

// want !letter.MatchString(s)
func YesRegexp(s string, p []byte) (bool, bool, bool) {
	return letter.Match([]byte(s)), letter.MatchString(string(p)), letter.FindStringSubmatch(s) == nil
}

// want r == 'a'
func YesCharacter(r rune, b byte) (bool, bool) { return string(r) == "a", string(b) != "a" }

func NoRuneIndex(s string) (last int) {
	for i := range []rune(s) {
		last = i
	}
	return last
}

func NoReplacementCharacter(r rune) bool { return string(r) == "\uFFFD" }
