package rules

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode/utf8"
)

var charsetRule = Rule{
	Name:  "charset",
	Title: "Test characters by comparison",
	Why:   "A short constant set was searched for one character. The set is ASCII, so a few comparisons give the same answer.",
	Saves: 0.7,
	find:  each(compareCharacters),
}

// mostRanges is as many comparisons as still read well on a line.
const mostRanges = 7

func compareCharacters(f *function, call *ast.CallExpr) (fix, bool) {
	if _, ok := f.callTo(call, "strings.ContainsRune"); !ok || f.discarded(call) {
		return fix{}, false
	}
	set, _ := f.stringLiteral(call.Args[0])
	r := call.Args[1]
	if b, ok := f.conversion(r, "rune", "byte"); ok {
		r = b
	}
	if set == "" || !f.private(f.root(r)) || strings.ContainsFunc(set, func(c rune) bool { return c >= utf8.RuneSelf }) {
		return fix{}, false
	}
	tests := characterTests(f.text(r), set)
	return swap(call, "%s", f.operand(call, strings.Join(tests, " || "), token.LOR.Precedence())), len(tests) <= mostRanges
}

func characterTests(name, set string) []string {
	const shortestRange = 3
	var tests []string
	for chars := slices.Compact(slices.Sorted(slices.Values([]rune(set)))); len(chars) > 0; {
		n := 1
		for n < len(chars) && chars[n] == chars[n-1]+1 {
			n++
		}
		if n < shortestRange {
			n = 1
			tests = append(tests, fmt.Sprintf("%s == %q", name, chars[0]))
		} else {
			tests = append(tests, fmt.Sprintf("%q <= %s && %[2]s <= %q", chars[0], name, chars[n-1]))
		}
		chars = chars[n:]
	}
	return tests
}
