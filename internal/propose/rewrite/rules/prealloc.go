package rules

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"pawl/internal/propose/rewrite/source"
)

var preallocRule = Rule{
	Name:  "prealloc",
	Title: "Allocate slices and maps at their final size",
	Why: "A loop adds one element for each of a known number, so one allocation replaces repeated growth. " +
		"A slice that was nil for empty input still is.",
	Saves: 0.5,
	find:  each(preallocate),
}

// preallocate looks at a statement directly in a loop's body.
func preallocate(f *function, stmt *ast.AssignStmt) (fix, bool) {
	lhs, rhs, ok := assignment(stmt)
	loop, _ := f.parent[f.parent[stmt]].(ast.Stmt)
	input, counted := f.bounds(loop)
	if !ok || !counted || f.siblings(stmt) == nil || f.siblings(loop) == nil || f.jumps() {
		return fix{}, false
	}
	// A string's length overstates its runes, and a loop that may stop or skip may fill nothing.
	if isBasic(f.Info.TypeOf(input), types.IsString) || f.mayCutShort(loop) {
		return fix{}, false
	}
	var edit source.Edit
	if index, isIndex := lhs.(*ast.IndexExpr); isIndex && underlies[*types.Map](f.Info.TypeOf(index.X)) {
		edit, ok = f.presize(index.X, loop, input, "len(%s)")
	} else if ok = f.appendsOne(lhs, rhs) && len(f.touches(loop, lhs)) == len(f.touches(stmt, lhs)); ok {
		edit, ok = f.presize(lhs, loop, input, "0, len(%s)")
	}
	return fix{edits: []source.Edit{edit}, slow: []ast.Node{stmt}}, ok
}

// bounds returns the collection that a loop runs over, by range or by an index from 0 to its length.
func (f *function) bounds(stmt ast.Stmt) (ast.Expr, bool) {
	switch loop := stmt.(type) {
	case *ast.RangeStmt:
		// Go need not evaluate an array to range over it, so arrays are left out.
		return loop.X, isPath(loop.X) && f.sized(loop.X) && !underlies[*types.Array](f.Info.TypeOf(loop.X))
	case *ast.ForStmt:
		init, isInit := loop.Init.(*ast.AssignStmt)
		cond, isCond := loop.Cond.(*ast.BinaryExpr)
		post, isPost := loop.Post.(*ast.IncDecStmt)
		if !isInit || !isCond || !isPost || len(init.Lhs) != 1 || !f.isZero(init.Rhs[0]) || cond.Op != token.LSS || post.Tok != token.INC {
			return nil, false
		}
		i := f.variable(init.Lhs[0])
		if length, ok := f.callTo(cond.Y, "len"); ok && f.variable(cond.X) == i && f.variable(post.X) == i && f.steady(i, loop.Body) {
			return length.Args[0], isPath(length.Args[0]) && f.sized(length.Args[0]) && f.steady(f.root(length.Args[0]), loop)
		}
	}
	return nil, false
}

func (f *function) mayCutShort(loop ast.Stmt) bool {
	return contains(loop, func(b *ast.BranchStmt) bool { return b.Label != nil || f.target(b) == loop })
}

// target returns the statement that an unlabelled break or continue applies to.
func (f *function) target(b *ast.BranchStmt) ast.Node {
	for a := range f.ancestors(b) {
		switch a.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return a
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if b.Tok != token.CONTINUE {
				return a
			}
		}
	}
	return nil
}

// appendsOne reports whether lhs = rhs is s = append(s, x), where x does not look at s.
func (f *function) appendsOne(lhs, rhs ast.Expr) bool {
	call, ok := f.callTo(rhs, "append")
	return ok && len(call.Args) == 2 && !call.Ellipsis.IsValid() && f.root(lhs) != nil &&
		f.text(call.Args[0]) == f.text(lhs) && len(f.touches(call.Args[1], lhs)) == 0
}

// touches returns the mentions under n of e, which is a variable or a field of one, and of the whole variable.
func (f *function) touches(n ast.Node, e ast.Expr) []*ast.Ident {
	field, isField := e.(*ast.SelectorExpr)
	return slices.DeleteFunc(f.usesIn(n, f.root(e)), func(id *ast.Ident) bool {
		other, ok := f.parent[id].(*ast.SelectorExpr)
		return isField && ok && f.isOwnField(field) && f.isOwnField(other) && other.Sel.Name != field.Sel.Name
	})
}

// isOwnField reports whether sel is x.field, where x is a variable and no embedding is involved.
func (f *function) isOwnField(sel *ast.SelectorExpr) bool {
	s := f.Info.Selections[sel]
	return f.variable(sel.X) != nil && s.Kind() == types.FieldVal && len(s.Index()) == 1
}

// presize returns the edit that sizes a collection, if it is still empty when the loop starts.
func (f *function) presize(e ast.Expr, loop ast.Stmt, input ast.Expr, sizeFormat string) (source.Edit, bool) {
	v := f.root(e)
	if !f.private(v) || f.mentions(input, v) {
		return source.Edit{}, false
	}
	l, empty, ok := f.emptyAtStart(e, v)
	if !ok || empty.capacity != nil || len(f.loops(loop)) != len(f.loops(l.stmt)) ||
		slices.ContainsFunc(f.touches(f.decl, e), func(id *ast.Ident) bool { return id.Pos() < loop.Pos() }) {
		return source.Edit{}, false
	}
	typ, ok := f.typeText(f.Info.TypeOf(e), loop.Pos())
	made := fmt.Sprintf("make(%s, "+sizeFormat+")", typ, f.text(input))
	switch {
	case !empty.isNil:
		return replace(l.value, "%s", made), ok && f.sameAt(input, l.stmt, loop)
	case underlies[*types.Map](f.Info.TypeOf(e)):
		return source.Edit{}, false // storing into it panics
	case v == f.variable(e) && f.confined(v) && f.sameAt(input, l.stmt, loop):
		return replace(l.stmt, "%s := %s", l.Name(), made), ok
	}
	return insert(loop.Pos(), "if len(%s) > 0 {\n%s = %s\n}\n", f.text(input), f.text(e), made), ok
}

// emptyAtStart finds the declaration that leaves e empty. e is v, or a field of the struct v.
func (f *function) emptyAtStart(e ast.Expr, v *types.Var) (local, emptiness, bool) {
	l, ok := f.declaration(v)
	if !ok {
		return l, emptiness{}, false
	}
	if f.variable(e) == v {
		empty, ok := f.startsEmpty(l)
		return l, empty, ok
	}
	literal, ok := l.value.(*ast.CompositeLit)
	return l, emptiness{isNil: true}, l.value == nil || ok && len(literal.Elts) == 0
}

// sameAt reports whether input, which the loop evaluates, can as well be evaluated at the earlier statement.
func (f *function) sameAt(input ast.Expr, stmt, loop ast.Stmt) bool {
	list := f.siblings(stmt)
	if next := slices.Index(list, stmt) + 1; next < len(list) && list[next] == loop {
		return true
	}
	v := f.root(input)
	return f.private(v) && f.lookup(v.Name(), stmt.Pos()) == v &&
		every(f.uses[v], func(id *ast.Ident) bool { return id.Pos() < stmt.Pos() || id.Pos() > loop.Pos() || f.read(id) })
}

// typeText spells t as the code at pos would, if it can.
func (f *function) typeText(t types.Type, pos token.Pos) (string, bool) {
	text := types.TypeString(t, func(p *types.Package) string {
		if p == f.Types {
			return ""
		}
		return p.Name()
	})
	spelled, err := types.Eval(f.Fset, f.Types, pos, text)
	return text, err == nil && types.Identical(spelled.Type, t)
}
