package rules

import (
	"go/ast"
	"go/types"
)

var tableRule = Rule{
	Name:  "table",
	Title: "Build constant tables once",
	Why:   "A map or slice of constants was filled in on every call. It is only ever read, so one copy serves all calls.",
	Saves: 0.9,
	find:  eachLocal(hoistTable),
}

// shortestList is the length under which filling a list on the stack costs next to nothing.
const shortestList = 5

func hoistTable(f *function, l local) (fix, bool) {
	literal, ok := l.value.(*ast.CompositeLit)
	if !ok || l.typ != nil || !f.constantLiteral(literal) || !f.global(literal) {
		return fix{}, false
	}
	table, ok := l.Type().Underlying().(interface{ Elem() types.Type })
	if !ok || !isFlat(table.Elem()) || len(literal.Elts) == 0 || len(literal.Elts) < shortestList && !underlies[*types.Map](l.Type()) {
		return fix{}, false
	}
	if !every(f.uses[l.Var], func(id *ast.Ident) bool { return f.lookedUp(id) }) {
		return fix{}, false
	}
	return f.hoistLocal(l, "table", f.text(literal)), f.canHoist()
}

func (f *function) constantLiteral(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CompositeLit:
		return every(e.Elts, f.constantLiteral)
	case *ast.KeyValueExpr:
		name, _ := e.Key.(*ast.Ident)
		field, _ := f.Info.Uses[name].(*types.Var)
		return (field != nil && field.IsField() || f.constantLiteral(e.Key)) && f.constantLiteral(e.Value)
	}
	return f.isConstant(e)
}

// isFlat reports whether a copy of a value of type t shares nothing that can change.
func isFlat(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return isFlat(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if !isFlat(field.Type()) {
				return false
			}
		}
		return true
	}
	return isBasic(t, types.IsConstType)
}

// lookedUp reports whether this occurrence of a collection only reads its length or its elements.
func (f *function) lookedUp(e ast.Expr) bool {
	switch p := f.parent[e].(type) {
	case *ast.IndexExpr:
		return p.X == e && f.read(p)
	case *ast.RangeStmt:
		return p.X == e
	case *ast.CallExpr:
		_, ok := f.callTo(p, "len", "slices.Contains", "slices.Index", "strings.Join")
		return ok
	}
	return false
}
