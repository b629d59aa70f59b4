package rules

import (
	"go/ast"
	"go/types"
	"path"
	"strings"

	"pawl/internal/propose/rewrite/source"
)

var invariantRule = Rule{
	Name:  "invariant",
	Title: "Move unchanging work out of loops",
	Why:   "A loop computed the same value on every pass. The computation has no effects and cannot panic, and its inputs stay as they are.",
	Saves: 0.8,
	find:  each(hoistInvariant),
}

func hoistInvariant(f *function, call *ast.CallExpr) (fix, bool) {
	adjective, ok := f.invariantKind(call)
	if !ok || f.jumps() {
		return fix{}, false
	}
	var outermost ast.Stmt
	for _, loop := range f.loops(call) {
		if f.siblings(loop) != nil && f.unchangingArgs(call, loop) {
			outermost = loop
		}
	}
	if outermost == nil || !f.onEveryPass(call, f.loops(call)[0]) {
		return fix{}, false
	}
	base := "text"
	if v := f.root(call.Args[0]); v != nil {
		base = v.Name()
	}
	name := f.localName(camel(base, adjective))
	x := fix{edits: []source.Edit{insert(outermost.Pos(), "%s := %s\n", name, f.text(call))}}
	for twin := range all[*ast.CallExpr](outermost) {
		if _, ok := f.invariantKind(twin); ok && f.text(twin) == f.text(call) && f.unchangingArgs(twin, outermost) {
			x.edits, x.slow = append(x.edits, replace(twin, "%s", name)), append(x.slow, twin)
		}
	}
	return x, true
}

// invariantKind returns a word for what a call makes, if the call cannot panic and its result can be shared.
func (f *function) invariantKind(call *ast.CallExpr) (string, bool) {
	if _, ok := f.conversion(call, "[]rune", "string"); ok {
		return "runes", f.lookedUp(call)
	}
	if _, ok := f.callTo(call, "strings.Split", "strings.Fields"); ok {
		return "parts", f.lookedUp(call)
	}
	if _, ok := f.callTo(call, "unicode/utf8.RuneCountInString"); ok {
		return "length", !f.discarded(call)
	}
	_, ok := f.callTo(call, "strings.ToLower", "strings.ToUpper", "strings.TrimSpace", "strings.Trim", "strings.TrimLeft",
		"strings.TrimRight", "strings.Replace", "strings.ReplaceAll", "strings.Count", "strconv.Itoa", "strconv.Quote")
	return strings.TrimPrefix(strings.TrimPrefix(path.Ext(f.callee(call)), "."), "To"), ok && !f.discarded(call)
}

// unchangingArgs reports whether a call's arguments have one value throughout the loop, and had it just before.
func (f *function) unchangingArgs(call *ast.CallExpr, loop ast.Stmt) bool {
	return every(call.Args, func(e ast.Expr) bool {
		return f.isGlobalConstant(e) || underlies[*types.Basic](f.Info.TypeOf(e)) && f.steady(f.root(e), loop)
	})
}

// onEveryPass reports whether n is outside the loop's branches. Work in a rare branch is better left there.
func (f *function) onEveryPass(n ast.Node, loop ast.Stmt) bool {
	for a := range f.ancestors(n) {
		if is[*ast.BlockStmt](a) || a == loop {
			return a == loop || f.parent[a] == loop
		}
	}
	return false
}
