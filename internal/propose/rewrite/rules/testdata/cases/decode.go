package cases

// want toRunes(s)
func YesDecoded(s string) []rune {
	s += s + s + s
	return []rune(s)
}

func NoOnlyCounted(s string) int { return len([]rune(s)) }

func NoChangedMeanwhile(s string) ([]rune, string) {
	change := func() string { s += "!"; return s }
	return []rune(s), change()
}
