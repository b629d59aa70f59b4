package cases

// want s.WriteRune(r)
func YesRunes(in string, r rune, b byte) (string, int) {
	s := ""
	for _, c := range in {
		if c == '=' {
			return s, -1
		}
		s += string(r) // kept
		s = s + "<" + string(b) + in
	}
	return s, len(s)
}

// want line.Reset()
func YesReset(words []string) (lines []string) {
	line := "> "
	for _, w := range words {
		if line != "" && len(line) > 5 {
			lines = append(lines, line)
			line = ""
		}
		line += w
	}
	return append(lines, line)
}

// want s = sBuilder.String()
func YesNamedResult(words []string) (s string) {
	s = "["
	for _, w := range words {
		s += w
	}
	return
}

// want s.WriteString(c.text + c.bump())
func YesOrder(n int) string {
	c := &counter{}
	var s string
	for i := 0; i < n; i++ {
		s += c.text + c.bump()
	}
	return s
}

func NoLoop(a string) string { s := a; s += "x"; return s }

func NoClosure(words []string) string {
	s := ""
	get := func() string { return s }
	for _, w := range words {
		s += w + get()
	}
	return s
}

func NoPointer(words []string) string {
	s := ""
	p := &s
	for _, w := range words {
		s += w
	}
	return *p
}

func NoBareReturn(words []string) (s string) {
	for _, w := range words {
		s += w
		if w == "" {
			return
		}
	}
	return
}

func NoRecover(words []string) (s string) {
	defer func() { _ = recover() }()
	for _, w := range words {
		s += w[:1]
	}
	return
}

func NoShadowedPackage(strings []string) string {
	s := ""
	for _, w := range strings {
		s += w
	}
	return s
}

func NoLostComment(words []string) string {
	s := ""
	for _, w := range words {
		s += /* why */ w
	}
	return s
}
