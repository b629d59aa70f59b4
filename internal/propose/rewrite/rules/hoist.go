package rules

import (
	"fmt"
	"go/ast"
	"regexp"
	"strings"

	"pawl/internal/propose/rewrite/source"
)

var hoistRule = Rule{
	Name:  "hoist",
	Title: "Compile constant patterns once",
	Why: "A regexp or replacer was built from constants on every call. " +
		"It is known to compile, is only used through methods that leave it unchanged, and is safe to share.",
	Saves: 0.95,
	find:  together(each(hoistConstructor), each(hoistCompile), each(hoistMatch)),
}

// hoistConstructor handles regexp.MustCompile and strings.NewReplacer.
func hoistConstructor(f *function, call *ast.CallExpr) (fix, bool) {
	kind := "regexp"
	if _, ok := f.callTo(call, "strings.NewReplacer"); ok && len(call.Args)%2 == 0 && every(call.Args, f.isGlobalConstant) {
		kind = "replacer"
	} else if _, ok := f.callTo(call, "regexp.MustCompile"); !ok || !f.isPattern(call.Args[0]) {
		return fix{}, false
	}
	if f.calledOn(call) {
		name, decl := f.packageVar(kind, f.text(call))
		x := swap(call, "%s", name)
		x.decls = []string{decl}
		return x, f.canHoist()
	}
	l, ok := f.declares(f.statement(call))
	if !ok || l.value != call || !every(f.uses[l.Var], func(id *ast.Ident) bool { return f.calledOn(id) }) {
		return fix{}, false
	}
	x := f.hoistLocal(l, kind, f.text(call))
	if kind == "replacer" { // it builds its tables on first use
		for _, id := range f.uses[l.Var] {
			x.slow = append(x.slow, id)
		}
	}
	return x, f.canHoist()
}

// hoistCompile handles re, _ := regexp.Compile(pattern).
func hoistCompile(f *function, stmt *ast.AssignStmt) (fix, bool) {
	call, ok := f.callTo(stmt.Rhs[0], "regexp.Compile")
	v := f.variable(stmt.Lhs[0])
	if !ok || v == nil || v.Pos() != stmt.Pos() || !isBlank(stmt.Lhs[1]) || !f.isPattern(call.Args[0]) ||
		f.siblings(stmt) == nil || !every(f.uses[v], func(id *ast.Ident) bool { return f.calledOn(id) }) {
		return fix{}, false
	}
	return f.hoistLocal(local{Var: v, stmt: stmt}, "regexp", "regexp.MustCompile("+f.text(call.Args[0])+")"), f.canHoist()
}

// hoistMatch handles ok, _ := regexp.MatchString(pattern, s).
func hoistMatch(f *function, stmt *ast.AssignStmt) (fix, bool) {
	call, ok := f.callTo(stmt.Rhs[0], "regexp.MatchString", "regexp.Match")
	if !ok || !isBlank(stmt.Lhs[1]) || !f.isPattern(call.Args[0]) {
		return fix{}, false
	}
	name, decl := f.packageVar("regexp", "regexp.MustCompile("+f.text(call.Args[0])+")")
	method := strings.TrimPrefix(f.callee(call), "regexp.")
	x := swap(stmt, "%s %s %s.%s(%s)", f.text(stmt.Lhs[0]), stmt.Tok, name, method, f.text(call.Args[1]))
	x.decls = []string{decl}
	return x, f.canHoist()
}

func (f *function) isPattern(e ast.Expr) bool {
	pattern, _ := f.stringValue(e)
	_, err := regexp.Compile(pattern)
	return f.isGlobalConstant(e) && err == nil
}

func (f *function) isGlobalConstant(e ast.Expr) bool { return f.isConstant(e) && f.global(e) }

// global reports whether e would mean the same outside the function.
func (f *function) global(e ast.Expr) bool {
	return !contains(e, func(id *ast.Ident) bool {
		obj := f.Info.Uses[id]
		return obj != nil && within(obj.Pos(), f.decl) && !within(obj.Pos(), e)
	})
}

// calledOn reports whether e only receives a method call that leaves it as it is.
func (f *function) calledOn(e ast.Expr) bool {
	sel, ok := f.parent[e].(*ast.SelectorExpr)
	return ok && sel.Sel.Name != "Longest" && sel.Sel.Name != "UnmarshalText"
}

// packageVar declares a package-level variable, named after the function and the noun.
func (f *function) packageVar(noun, value string) (name, decl string) {
	name = f.packageName(camel(f.decl.Name.Name, noun))
	return name, fmt.Sprintf("var %s = %s", name, value)
}

// hoistLocal moves a variable that is never assigned to package level. The noun stands in for a terse name.
func (f *function) hoistLocal(l local, noun, value string) fix {
	if len(l.Name()) > len("re") {
		noun = l.Name()
	}
	name, decl := f.packageVar(noun, value)
	removal, over, beside := f.lift(l.stmt)
	x := fix{edits: []source.Edit{removal}, decls: []string{over + decl + beside}, slow: []ast.Node{l.stmt}}
	for _, id := range f.uses[l.Var] {
		x.edits = append(x.edits, replace(id, "%s", name))
	}
	return x
}
