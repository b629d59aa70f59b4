package cases

type big struct {
	n   int
	pad [32]int
}

func (b *big) clear() { b.n = 0 }

// want b := &list[i]
func YesSum(n int) (sum int) {
	list := []big{{n: n}, {n: 2}}
	for _, b := range list {
		sum += b.n + b.pad[1]
	}
	return sum
}

func NoElementChanged(n int) (sum int) {
	list := []big{{n: n}}
	for i, b := range list {
		list[i].clear()
		sum += b.n
	}
	return sum
}

func NoCopyChanged(n int) int {
	list := []big{{n: n}}
	for _, b := range list {
		b.n++
	}
	return list[0].n
}

func NoSliceReplaced(n int) (sum int) {
	list := []big{{n: n}, {n: 2}}
	for _, b := range list {
		list = nil
		sum += b.n
	}
	return sum
}
