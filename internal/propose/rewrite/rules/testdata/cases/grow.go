package cases

import "bytes"

// want b.Grow(len(s))
func YesEscape(s string) string {
	var b bytes.Buffer
	for _, r := range s {
		b.WriteRune(r)
	}
	return b.String()
}

// want var b strings.Builder
func YesIndexed(p []byte) string {
	b := new(bytes.Buffer)
	for i := 0; i < len(p); i++ {
		b.WriteByte(p[i])
	}
	return b.String()
}

func NoTruncate(s string) string {
	var b bytes.Buffer
	for _, r := range s {
		b.WriteRune(r)
	}
	b.Truncate(b.Len() / 2)
	return b.String()
}

func NoNilBuffer(s string) string {
	var b *bytes.Buffer
	for _, r := range s {
		b.WriteRune(r)
	}
	return b.String()
}
