//go:build go1.18

package cases

// collect has types of unknown size, which no rule may trip over.
func collect[T any, S ~[]T](in S) (n int) {
	var out []T
	var pairs []struct{ a, b T }
	for _, x := range in {
		out = append(out, x)
		pairs = append(pairs, struct{ a, b T }{x, x})
	}
	for _, p := range pairs {
		_ = p.a
	}
	return len(out)
}

func NoGenerics(words []string) int { return collect(words) }
