package rules

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"pawl/internal/propose/rewrite/source"
)

var runesRule = Rule{
	Name:  "runes",
	Title: "Compare runes without building a string",
	Why: "Runes were encoded as a string only to be compared. They are now compared as they are, up to the first difference; " +
		"anything but ASCII is still encoded, so invalid runes compare as before.",
	Saves: 0.7,
	find:  each(compareRunes),
}

var equalRunes = helper{"equalRunes", `// equalRunes reports whether string(runes) == s.
func equalRunes(runes []rune, s string) bool {
	for i, r := range runes {
		if r < 0 || r >= utf8.RuneSelf {
			return string(runes[i:]) == s[i:]
		}
		if i == len(s) || s[i] != byte(r) {
			return false
		}
	}
	return len(runes) == len(s)
}`}

// compareRunes handles string(runes) == s, also where the conversion ends a function that is called.
func compareRunes(f *function, test *ast.BinaryExpr) (fix, bool) {
	text, other := test.X, test.Y
	if !is[*ast.CallExpr](text) {
		text, other = other, text
	}
	call, ok := text.(*ast.CallExpr)
	if !ok || test.Op != token.EQL && test.Op != token.NEQ || !f.hasType(test, "bool") || !f.isConstant(other) && !f.private(f.root(other)) {
		return fix{}, false
	}
	decls, ok := f.need(equalRunes, test.Pos())
	compare := func(runes string, slow ...ast.Node) fix {
		x := swap(test, "%s%s(%s, %s)", negation(test.Op == token.NEQ), equalRunes.name, runes, f.text(other))
		x.decls, x.slow = decls, append(x.slow, slow...)
		return x
	}
	if runes, direct := f.conversion(call, "string", "[]rune"); direct {
		return compare(f.text(runes)), ok
	}
	getter, runes := f.runeGetter(call)
	if !ok || getter == nil {
		return fix{}, false
	}
	inner, forwards := f.forwardsTo(getter, runes)
	if !forwards {
		x := f.splitGetter(getter, runes) // the next round finds it forwarding
		x.slow = append(x.slow, test)
		return x, true
	}
	callee := strings.TrimSuffix(f.text(call.Fun), getter.Name.Name) + inner
	return compare(callee+f.file.Text(call.Lparen, call.End()), runes), getter.Recv != nil || f.unshadowed(inner, call.Pos())
}

// runeGetter returns the function of this file that is called, if its one return is of string(runes).
func (f *function) runeGetter(call *ast.CallExpr) (getter *ast.FuncDecl, runes ast.Expr) {
	fn := typeutil.StaticCallee(f.Info, call)
	if fn == nil || f.FileAt(fn.Pos()) != f.file || isGeneric(fn) || !isPath(call.Fun) || f.callee(call) == "" || !f.quiet(call) {
		return nil, nil
	}
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok && len(f.Info.Selections[sel].Index()) > 1 {
		return nil, nil // the outer type may have a method of the inner function's name
	}
	getter = f.funcDecl(fn)
	returns := slices.Collect(all[*ast.ReturnStmt](getter))
	if _, ok := forwardingCall(fn, ""); !ok || len(returns) != 1 || len(returns[0].Results) != 1 ||
		!f.hasType(call, "string") || fn.Signature().Results().At(0).Name() != "" {
		return nil, nil
	}
	if runes, ok := f.conversion(returns[0].Results[0], "string", "[]rune"); ok {
		return getter, runes
	}
	return nil, nil
}

// forwardingCall returns the call by which fn would pass its receiver and arguments to the named function.
func forwardingCall(fn *types.Func, name string) (string, bool) {
	var names []string
	for param := range fn.Signature().Params().Variables() {
		names = append(names, param.Name())
	}
	call := name + "(" + strings.Join(names, ", ") + ")"
	if recv := fn.Signature().Recv(); recv != nil {
		call, names = recv.Name()+"."+call, append(names, recv.Name())
	}
	return call, !fn.Signature().Variadic() && !slices.Contains(names, "") && !slices.Contains(names, "_")
}

// forwardsTo names the function that gives the runes, if the getter does nothing but pass it its own arguments.
func (f *function) forwardsTo(getter *ast.FuncDecl, runes ast.Expr) (string, bool) {
	call, ok := runes.(*ast.CallExpr)
	if !ok || len(getter.Body.List) != 1 {
		return "", false
	}
	outer, inner := f.Info.Defs[getter.Name].(*types.Func), typeutil.StaticCallee(f.Info, call)
	if inner == nil || inner.Pkg() != f.Types {
		return "", false
	}
	a, b := outer.Signature(), inner.Signature()
	expected, _ := forwardingCall(outer, inner.Name())
	return inner.Name(), f.text(call) == expected && types.Identical(a.Params(), b.Params()) &&
		(a.Recv() == nil || types.Identical(a.Recv().Type(), b.Recv().Type()))
}

// splitGetter moves a getter's body to a function that returns the runes, and leaves the getter to convert them.
func (f *function) splitGetter(getter *ast.FuncDecl, runes ast.Expr) fix {
	name := f.packageName(camel(cmp.Or(strings.TrimSuffix(getter.Name.Name, "String"), "as"), "runes"))
	call, _ := forwardingCall(f.Info.Defs[getter.Name].(*types.Func), name)
	result := slices.Collect(all[*ast.ReturnStmt](getter))[0].Results[0]
	decl := fmt.Sprintf("// %s returns the runes of %s.\n%s", name, getter.Name.Name, f.file.Splice(getter, []source.Edit{
		replace(getter.Name, "%s", name), replace(getter.Type.Results.List[0], "[]rune"), replace(result, "%s", f.text(runes)),
	}))
	return fix{
		in: getter, decls: []string{decl}, slow: []ast.Node{result},
		edits: []source.Edit{replace(getter.Body, "{\nreturn string(%s)\n}", call)},
	}
}
