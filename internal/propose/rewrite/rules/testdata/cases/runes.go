package cases

type cursor struct{ input []rune }

// peekString returns what comes next.
func (c *cursor) peekString(n int) string {
	if n > len(c.input) {
		n = len(c.input) // kept
	}
	return string(c.input[:n])
}

func (c *cursor) take() string {
	first := c.input[:1]
	c.input = c.input[1:]
	return string(first)
}

// want equalRunes(c.peekRunes(len(prefix)), prefix)
func YesGetter(s, prefix string, r rune) (bool, string) {
	c := &cursor{append([]rune(s), r)}
	return prefix == c.peekString(len(prefix)), c.peekString(2)
}

// want !equalRunes(runes, "a\uFFFD")
func YesDirect(s string, r rune) (bool, bool, bool) {
	runes := []rune{'a', r}
	return string(runes) != "a\uFFFD", string(runes[:1]) == s, string([]rune(s)) == s
}

func NoGetterWithEffects(s string) bool {
	c := &cursor{[]rune(s)}
	return c.take() == "a"
}
