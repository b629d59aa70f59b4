package trial

import (
	"strings"
	"unicode"
)

// Printable drops the control characters from untrusted text, but for tabs and
// line feeds, so that it cannot drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
