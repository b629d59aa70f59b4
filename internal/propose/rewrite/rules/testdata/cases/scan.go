package cases

import (
	"strings"
	"unicode"
)

// want for _, r := range s {
func YesOnly(s, set string) bool {
	return strings.IndexFunc(s, func(r rune) bool { return !strings.ContainsRune(set, r) }) == -1
}

// want if r == unicode.ReplacementChar {
func YesAnyInvalid(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r == unicode.ReplacementChar })
}

func NoPosition(s string) bool {
	return strings.IndexFunc(s, func(r rune) bool { return r == '.' }) > 0
}
