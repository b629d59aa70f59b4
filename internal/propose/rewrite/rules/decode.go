package rules

import "go/ast"

var decodeRule = Rule{
	Name:  "decode",
	Title: "Decode long strings in one pass",
	Why: "[]rune(s) reads s twice, once to count and once to decode. Room for one rune a byte needs one reading, " +
		"at the cost of spare capacity where s is not ASCII. Short strings are converted as before, on the stack.",
	Saves: 0.4,
	find:  each(decodeOnce),
}

// toRunes is small enough to inline, which is what keeps short results on the stack.
var toRunes = helper{"toRunes", `// toRunes returns []rune(s), faster when s is long.
func toRunes(s string) []rune {
	if len(s) <= 32 {
		return []rune(s)
	}
	runes := make([]rune, len(s))
	n := 0
	for _, r := range s {
		runes[n] = r
		n++
	}
	return runes[:n]
}`}

func decodeOnce(f *function, call *ast.CallExpr) (fix, bool) {
	text, ok := f.conversion(call, "[]rune", "string")
	if !ok || !isPath(text) || !f.private(f.root(text)) || f.decl.Name.Name == toRunes.name {
		return fix{}, false
	}
	// The compiler counts these without converting, and ranging over them has a better rule.
	if _, counted := f.callTo(f.parent[call], "len"); counted || is[*ast.RangeStmt](f.parent[call]) {
		return fix{}, false
	}
	x := swap(call, "%s(%s)", toRunes.name, f.text(text))
	x.decls, ok = f.need(toRunes, call.Pos())
	return x, ok
}
