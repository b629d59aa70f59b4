package cases

// want if len(words) > 0 {
func YesStaysNil(words []string) []int {
	var sizes []int
	for _, w := range words {
		sizes = append(sizes, len(w))
	}
	return sizes
}

// want sizes := make([]int, 0, len(words))
func YesStaysEmpty(words []string) []int {
	sizes := []int{}
	for i := 0; i < len(words); i++ {
		sizes = append(sizes, len(words[i]))
	}
	return sizes
}

// want make(map[string]int, len(words))
func YesMap(words []string) map[string]int {
	at := map[string]int{}
	for i, w := range words {
		at[w] = i
	}
	return at
}

// want v.list = make([]string, 0, len(words))
func YesField(words []string) []string {
	var v struct {
		n    int
		list []string
	}
	v.n = 1
	for _, w := range words {
		v.list = append(v.list, w)
	}
	return v.list
}

func NoFilter(words []string) []string {
	var long []string
	for _, w := range words {
		if len(w) < 9 {
			continue
		}
		long = append(long, w)
	}
	return long
}

func NoEarlierElements(words []string) []string {
	var all []string
	all = append(all, "first")
	for _, w := range words {
		all = append(all, w)
	}
	return all
}

func NoOuterLoop(words []string) []string {
	var all []string
	for i := 0; i < 2; i++ {
		for _, w := range words {
			all = append(all, w)
		}
	}
	return all
}

func NoEarlyReturn(words []string) []string {
	var all []string
	for _, w := range words {
		if w == "bb" {
			return all
		}
		all = append(all, w)
	}
	return all
}

func NoNilMap(words []string) {
	var at map[string]int
	for i, w := range words {
		at[w] = i
	}
}
