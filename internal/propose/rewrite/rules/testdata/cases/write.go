package cases

import (
	"bytes"
	"strconv"
	"strings"
)

// want b.WriteRune(rune(c))
func YesWrites(s string, c byte, r rune, p []byte) string {
	var b strings.Builder
	b.WriteString("<" + s + string(c))
	b.WriteString(string(r))
	b.WriteString(string(p))
	b.Write([]byte(s))
	return b.String()
}

// want strconv.AppendUint(p, u, 16)
func YesAppends(p []byte, s string, n int, u uint64) []byte {
	p = append(p, []byte(s)...)
	p = append(p, strconv.Itoa(n)...)
	return append(p, strconv.FormatUint(u, 16)...)
}

func NoSelfRead(s string) string {
	var b strings.Builder
	b.WriteString(s + b.String())
	return b.String()
}

func NoOwnBytes(s string) string {
	b := bytes.NewBufferString(s)
	p := b.Next(2)
	b.WriteString(string(p))
	return b.String()
}
