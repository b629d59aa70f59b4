package cases

import "strings"

// want keyLower := strings.ToLower(key)
func YesLower(words []string, key string) (n int) {
	for _, w := range words {
		if w == strings.ToLower(key) {
			n++
		}
	}
	return n
}

// want sRunes[i]
func YesRunesOnce(s string) (sum rune) {
	for i := 0; i < len([]rune(s)); i++ {
		sum += []rune(s)[i]
	}
	return sum
}

func NoChanging(words []string, key string) string {
	for _, w := range words {
		key = strings.ToUpper(key) + w
	}
	return key
}

func NoSharedSlice(s string) (all [][]string) {
	for i := 0; i < 2; i++ {
		all = append(all, strings.Fields(s))
	}
	return all
}

func NoMayPanic(words []string, n int) (s string) {
	for range words {
		s = strings.Repeat("x", n)
	}
	return s
}
