package cases

import "strings"

// want splitInto(make([]string, 0, 3), s, ".", 3)
func YesThree(s string) string {
	parts := strings.SplitN(s, ".", 3)
	return parts[len(parts)-1] + parts[1]
}

// want splitInto(make([]string, 0, 8), s, ".", -1)
func YesAny(s string) string { return strings.Join(strings.Split(s, ".")[1:], "-") }

// want for part := range strings.SplitSeq(s, sep)
func YesSequence(s, sep string) (all []string) {
	for _, part := range strings.Split(s, sep) {
		all = append(all, part)
	}
	return all
}

// want 2 * (strings.Count(s, ".") + 1)
func YesCount(s string) int { return 2 * len(strings.Split(s, ".")) }

// want first, _, _ := strings.Cut(s, ".")
func YesFirst(s string) string { first := strings.Split(s, ".")[0]; return first }

// want before, after, found := strings.Cut(s, "=")
func YesPair(s string) (string, string) {
	kv := strings.SplitN(s, "=", 2)
	if len(kv) != 2 {
		return kv[0], "none"
	}
	return kv[0], kv[1]
}

// want splitInto(
func YesPairThatPanics(s string) string {
	kv := strings.SplitN(s, "=", 2)
	if len(kv) == 1 {
		s = ""
	}
	return s + kv[1]
}

func NoPartsReturned(s string) []string { parts := strings.Split(s, "."); return parts }

func NoEmptySeparator(s, sep string) int {
	return len(strings.Split(s, "")) + len(strings.Split(s, sep))
}

func NoVariableLimit(s string, n int) int { parts := strings.SplitN(s, ".", n); return len(parts) }
