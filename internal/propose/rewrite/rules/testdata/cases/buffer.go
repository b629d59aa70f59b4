package cases

import (
	"bytes"
	"strconv"
	"strings"
)

// want b = strconv.AppendInt(b, int64(n), 10)
func YesShort(s string, n int, p []byte) string {
	b := &bytes.Buffer{}
	b.WriteString(s + "." + strconv.Itoa(n))
	if b.Len() > 3 {
		b.WriteByte('!')
	}
	b.Write(p)
	return b.String()
}

// want utf8.AppendRune(b, r)
func YesBufferRune(r rune) string {
	var b strings.Builder
	b.WriteRune(r)
	return b.String()
}

func NoBytes(s string) []byte {
	var b bytes.Buffer
	b.WriteString(s)
	return b.Bytes()
}

func NoCount(s string) (string, int) {
	var b bytes.Buffer
	n, _ := b.WriteString(s)
	return b.String(), n
}

func NoCopiesInLoop(n int) (all []string) {
	var b strings.Builder
	for i := 0; i < n; i++ {
		b.WriteByte('x')
		all = append(all, b.String())
	}
	return all
}

// want if size := len(s) + 2; size > cap(b) {
func YesByteByByte(s string) string {
	b := strings.Builder{}
	b.Grow(len(s) + 2)
	for i := 0; i < len(s); i++ {
		b.WriteByte(s[i] | 1)
	}
	return b.String()
}

func NoGrowthThatMayPanic(s string, n int) string {
	var b strings.Builder
	b.Grow(n)
	for i := 0; i < len(s); i++ {
		b.WriteByte(s[i])
	}
	return b.String()
}

func NoGrownForWholeStrings(s string) string {
	var b strings.Builder
	b.Grow(len(s) + len(s))
	b.WriteString(s)
	b.WriteString(s)
	return b.String()
}
