package rules

import (
	"go/ast"
	"go/token"
)

var scanRule = Rule{
	Name:  "scan",
	Title: "Scan strings with a loop",
	Why:   "A function was called through a pointer for every character. A range loop sees the same runes in the same order, and stops at the same one.",
	Saves: 0.3,
	find:  each(scanInline),
}

// scanInline handles return strings.IndexFunc(s, func(r rune) bool { return test }) == -1, and its like.
func scanInline(f *function, stmt *ast.ReturnStmt) (fix, bool) {
	if len(stmt.Results) != 1 || f.siblings(stmt) == nil || f.jumps() {
		return fix{}, false
	}
	call, onMatch, ok := f.anyMatch(stmt.Results[0])
	if !ok {
		return fix{}, false
	}
	test, ok := returned(call.Args[1])
	if !ok || !f.quiet(test) {
		return fix{}, false
	}
	signature := call.Args[1].(*ast.FuncLit).Type
	if names := signature.Params.List[0].Names; len(names) == 1 && !isBlank(names[0]) {
		return swap(stmt, "for _, %s := range %s {\nif %s {\nreturn %t\n}\n}\nreturn %t",
			names[0].Name, f.text(call.Args[0]), f.text(test), onMatch, !onMatch), true
	}
	return fix{}, false
}

// anyMatch returns the search in e, and e's value when the search finds something.
func (f *function) anyMatch(e ast.Expr) (call *ast.CallExpr, onMatch, ok bool) {
	if call, ok := f.callTo(e, "strings.ContainsFunc"); ok {
		return call, true, true
	}
	test, ok := e.(*ast.BinaryExpr)
	if !ok {
		return nil, false, false
	}
	call, ok = f.callTo(test.X, "strings.IndexFunc")
	switch n, isInt := f.intValue(test.Y); {
	case isInt && (n == -1 && test.Op == token.EQL || n == 0 && test.Op == token.LSS):
		return call, false, ok
	case isInt && (n == -1 && test.Op == token.NEQ || n == 0 && test.Op == token.GEQ):
		return call, true, ok
	}
	return nil, false, false
}
