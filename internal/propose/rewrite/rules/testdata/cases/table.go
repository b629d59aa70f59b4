package cases

// want yesLookupNames[r]
func YesLookup(r rune) (string, bool) {
	names := map[rune]string{
		'a': "first", // kept
		'世': "world",
	}
	name, ok := names[r]
	return name, ok
}

// want var yesListTable = []int{
func YesList(n int) int {
	xs := []int{1, 2, 3, 4, 5}
	return xs[n] + len(xs)
}

func NoStore(s string) int {
	seen := map[string]int{"a": 1}
	seen[s]++
	return seen[s]
}

func NoReturned() []int { xs := []int{1, 2, 3, 4, 5}; return xs }

func NoNested() int {
	rows := map[int][]int{0: {1}}
	row := rows[0]
	row[0]++
	return row[0]
}
