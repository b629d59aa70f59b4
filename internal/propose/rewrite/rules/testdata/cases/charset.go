package cases

import (
	"strings"
	"unicode"
)

// want !(r == '-' || 'a' <= r && r <= 'c')
func YesSet(r rune) bool { return !strings.ContainsRune("cab-", r) }

// want b == 'a'
func YesByteSet(b byte) bool { return strings.ContainsRune("a", rune(b)) }

func NoWideSet(r rune) bool { return strings.ContainsRune("\uFFFD", r) }

func NoRepeatedCall(r rune) bool { return strings.ContainsRune("AB", unicode.ToUpper(r)) }

const vowels = "aeiou"

func NoNamedSet(r rune) bool { return strings.ContainsRune(vowels, r) }
