package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"pawl/internal/propose/rewrite/source"
)

var builderRule = Rule{
	Name:  "builder",
	Title: "Build strings with strings.Builder",
	Why: "Adding to a string in a loop copies all of it each time; a builder does not. " +
		"No closure or pointer can see the variable, and every read gets the same text as before.",
	Saves: 0.8,
	find:  findBuilders,
}

func findBuilders(f *function) []fix {
	if !f.since("go1.10") {
		return nil
	}
	var fixes []fix
	var done []ast.Node // statements that a fix has taken
	for stmt := range all[*ast.AssignStmt](f.decl.Body) {
		v := f.variable(stmt.Lhs[0])
		if v == nil || slices.Contains(done, ast.Node(stmt)) || f.added(stmt, v) == nil || !f.private(v) {
			continue
		}
		loops := slices.DeleteFunc(f.loops(stmt), func(loop ast.Stmt) bool { return within(v.Pos(), loop) })
		if len(loops) == 0 {
			continue
		}
		x, ok := f.builderThroughout(v)
		for i := len(loops) - 1; i >= 0 && !ok; i-- {
			x, ok = f.builderAround(loops[i], v)
		}
		if ok {
			fixes, done = append(fixes, x), append(done, x.slow...)
		}
	}
	return fixes
}

// added returns the terms that a statement v += a + b or v = v + a + b adds to the string v, or nil.
func (f *function) added(n ast.Node, v *types.Var) []ast.Expr {
	stmt, ok := n.(*ast.AssignStmt)
	if !ok || len(stmt.Lhs) != 1 || f.variable(stmt.Lhs[0]) != v || typeName(v.Type()) != "string" || f.siblings(stmt) == nil {
		return nil
	}
	terms := f.terms(stmt.Rhs[0])
	switch {
	case stmt.Tok == token.ASSIGN && len(terms) > 1 && f.variable(terms[0]) == v:
		terms = terms[1:]
	case stmt.Tok != token.ADD_ASSIGN:
		return nil
	}
	if slices.ContainsFunc(terms, func(e ast.Expr) bool { return f.mentions(e, v) }) {
		return nil
	}
	return terms
}

// builderThroughout makes v itself a builder.
func (f *function) builderThroughout(v *types.Var) (fix, bool) {
	l, ok := f.declaration(v)
	if !ok || l.value != nil && slices.Contains(source.Words(f.text(l.value)), v.Name()) {
		return fix{}, false
	}
	name := v.Name()
	x := fix{edits: []source.Edit{replace(l.stmt, "var %s strings.Builder%s", name, f.startWith(name, l.value))}}
	for _, id := range f.uses[v] {
		stmt := f.statement(id)
		switch terms := f.added(stmt, v); {
		case terms != nil && f.assigned(id):
			x.edits = append(x.edits, replace(stmt, "%s", f.writes(name, terms)))
			x.slow = append(x.slow, stmt)
		case terms != nil: // the second v of v = v + a
		case f.assigned(id):
			_, value, ok := assignment(stmt)
			if !ok || f.siblings(stmt) == nil || f.mentions(value, v) {
				return fix{}, false
			}
			x.edits = append(x.edits, replace(stmt, "%s.Reset()%s", name, f.startWith(name, value)))
		default:
			x.edits = append(x.edits, f.readBuilder(id))
		}
	}
	return x, true
}

func (f *function) startWith(builder string, value ast.Expr) string {
	if value == nil || f.isEmptyString(value) {
		return ""
	}
	return "\n" + f.writes(builder, f.terms(value))
}

func (f *function) readBuilder(id *ast.Ident) source.Edit {
	if call, ok := f.callTo(f.parent[id], "len"); ok {
		return replace(call, "%s.Len()", id.Name)
	}
	if test, ok := f.parent[id].(*ast.BinaryExpr); ok && f.isEmptyString(test.Y) && (test.Op == token.EQL || test.Op == token.NEQ) {
		return replace(test, "%s.Len() %s 0", id.Name, test.Op)
	}
	return replace(id, "%s.String()", id.Name)
}

// builderAround stands a builder in for v while a loop runs that only adds to v.
func (f *function) builderAround(loop ast.Stmt, v *types.Var) (fix, bool) {
	onlyAdds := every(f.usesIn(loop, v), func(id *ast.Ident) bool { return f.added(f.statement(id), v) != nil })
	if !onlyAdds || f.siblings(loop) == nil || f.leavesWith(loop, v) {
		return fix{}, false
	}
	name := f.localName(v.Name() + "Builder")
	x := fix{edits: []source.Edit{
		insert(loop.Pos(), "var %[1]s strings.Builder\n%[1]s.WriteString(%s)\n", name, v.Name()),
		insert(loop.End(), "\n%s = %s.String()", v.Name(), name),
	}}
	for stmt := range all[*ast.AssignStmt](loop) {
		if terms := f.added(stmt, v); terms != nil {
			x.edits = append(x.edits, replace(stmt, "%s", f.writes(name, terms)))
			x.slow = append(x.slow, stmt)
		}
	}
	return x, true
}

// leavesWith reports whether v may be read after the loop without passing its end.
func (f *function) leavesWith(loop ast.Stmt, v *types.Var) bool {
	if contains(loop, func(b *ast.BranchStmt) bool { return b.Label != nil }) {
		return true
	}
	return v.Kind() == types.ResultVar && (contains(loop, func(r *ast.ReturnStmt) bool { return len(r.Results) == 0 }) ||
		has[*ast.DeferStmt](f.decl)) // a deferred call may recover
}

// statement returns the smallest statement around n.
func (f *function) statement(n ast.Node) ast.Stmt {
	for a := range f.ancestors(n) {
		if stmt, ok := a.(ast.Stmt); ok {
			return stmt
		}
	}
	return nil
}
