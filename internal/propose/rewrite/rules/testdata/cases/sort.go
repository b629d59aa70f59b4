package cases

import "sort"

type entry struct {
	size int
	word string
}

// want slices.Sort(words)
func YesPlain(words []string) { sort.Slice(words, func(i, j int) bool { return words[i] < words[j] }) }

// want slices.Sort(words)
func YesWrapped(words []string) { sort.Sort(sort.StringSlice(words)) }

// want cmp.Compare(b.size, a.size)
func YesTies(words []string) (order []string) {
	var list []entry
	for _, w := range words {
		list = append(list, entry{len(w), w})
	}
	sort.Slice(list, func(i, j int) bool { return list[i].size > list[j].size })
	for _, e := range list {
		order = append(order, e.word)
	}
	return order
}

func NoFloats(x float64) []float64 {
	xs := []float64{1, x, 0}
	sort.Slice(xs, func(i, j int) bool { return xs[i] < xs[j] })
	return xs
}

func NoOtherSlice(words []string) {
	keys := append([]string(nil), words...)
	sort.Slice(words, func(i, j int) bool { return keys[i] < keys[j] })
}
