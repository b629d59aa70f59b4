package cases

func positions(words []string) (at map[string]int) {
	for i, w := range words {
		if at == nil {
			at = map[string]int{}
		}
		at[w] = i
	}
	return at
}

// want copied := maps.Clone(at)
func YesCloned(words []string) (map[string]int, int) {
	at := positions(words)
	copied := make(map[string]int, len(at))
	for k, v := range at {
		copied[k] = v
	}
	copied["added"] = 1
	return copied, len(at)
}

func NoChangedValues(words []string) map[string]int {
	at := positions(words)
	copied := map[string]int{}
	for k, v := range at {
		copied[k] = v + 1
	}
	return copied
}

func NoOtherMapType(words []string) map[string]interface{} {
	at := positions(words)
	copied := map[string]interface{}{}
	for k, v := range at {
		copied[k] = v
	}
	return copied
}

func NoEarlierEntry(words []string) map[string]int {
	at := positions(words)
	copied := map[string]int{"first": -1}
	for k, v := range at {
		copied[k] = v
	}
	return copied
}
