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
