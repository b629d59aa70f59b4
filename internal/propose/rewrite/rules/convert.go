package rules

import (
	"go/ast"
	"go/token"
	"strings"

	"pawl/internal/propose/rewrite/source"
)

var convertRule = Rule{
	Name:  "convert",
	Title: "Drop needless conversions",
	Why:   "A conversion or a result was made only to be looked at once. The same answer comes from the original, invalid UTF-8 included.",
	Saves: 0.5,
	find:  together(each(rangeString), each(searchBytes), each(matchDirectly), each(compareRune), each(matchOnly)),
}

// rangeString turns for _, r := range []rune(s) into a loop over s.
func rangeString(f *function, loop *ast.RangeStmt) (fix, bool) {
	s, ok := f.conversion(loop.X, "[]rune", "string")
	if !ok || !isBlank(loop.Key) {
		return fix{}, false
	}
	return swap(loop.X, "%s", f.text(s)), true
}

// searchBytes turns strings.Contains(string(b), "x") into bytes.Contains(b, []byte("x")).
func searchBytes(f *function, call *ast.CallExpr) (fix, bool) {
	if _, ok := f.callTo(call, "strings.Contains", "strings.HasPrefix", "strings.HasSuffix", "strings.Index",
		"strings.LastIndex", "strings.Count", "strings.EqualFold"); !ok {
		return fix{}, false
	}
	b, ok := f.conversion(call.Args[0], "string", "[]byte")
	if !ok || !f.isConstant(call.Args[1]) {
		return fix{}, false
	}
	return swap(call, "bytes.%s(%s, []byte(%s))", strings.TrimPrefix(f.callee(call), "strings."), f.text(b), f.text(call.Args[1])), true
}

// matchDirectly picks the method of a regexp that takes the text as it is.
func matchDirectly(f *function, call *ast.CallExpr) (fix, bool) {
	method, to, from := "MatchString", "[]byte", "string"
	if _, ok := f.callTo(call, "(*regexp.Regexp).MatchString"); ok {
		method, to, from = "Match", "string", "[]byte"
	} else if _, ok := f.callTo(call, "(*regexp.Regexp).Match"); !ok {
		return fix{}, false
	}
	text, ok := f.conversion(call.Args[0], to, from)
	if !ok || f.postponed(call) || !f.isRegexp(receiver(call)) {
		return fix{}, false
	}
	return swap(call, "%s.%s(%s)", f.text(receiver(call)), method, f.text(text)), true
}

func (f *function) isRegexp(e ast.Expr) bool { return f.hasType(e, "*regexp.Regexp") }

// matchOnly turns re.FindStringSubmatch(s) != nil into re.MatchString(s).
func matchOnly(f *function, test *ast.BinaryExpr) (fix, bool) {
	const regexp = "(*regexp.Regexp)."
	call, ok := f.callTo(test.X, regexp+"FindStringSubmatch", regexp+"FindStringIndex", regexp+"FindStringSubmatchIndex")
	if !ok || !f.Info.Types[test.Y].IsNil() || !f.isRegexp(receiver(call)) || !f.hasType(test, "bool") {
		return fix{}, false
	}
	return swap(test, "%s%s.MatchString(%s)", negation(test.Op == token.EQL), f.text(receiver(call)), f.text(call.Args[0])), true
}

// compareRune turns string(r) == "x" into r == 'x'.
func compareRune(f *function, test *ast.BinaryExpr) (fix, bool) {
	c, ok := f.conversion(test.X, "string", "rune")
	if !ok {
		c, ok = f.conversion(test.X, "string", "byte")
	}
	literal, isCharacter := f.character(test.Y)
	if !ok || !isCharacter || test.Op != token.EQL && test.Op != token.NEQ || !f.anyTime(test.X, c) {
		return fix{}, false
	}
	return fix{slow: []ast.Node{test}, edits: []source.Edit{
		replace(test.X, "%s", f.text(c)), // arithmetic binds more tightly than a comparison
		replace(test.Y, "%s", literal),
	}}, true
}
