package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"pawl/internal/propose/rewrite/source"
)

var cloneRule = Rule{
	Name:  "clone",
	Title: "Copy maps with maps.Clone",
	Why: "maps.Clone copies a map's storage without hashing each key again. " +
		"The copy of a nil map is still an empty map that can be stored into.",
	Saves: 0.6,
	find:  eachLocal(cloneMap),
}

// cloneMap looks for a new map that the next statement fills with all of another.
func cloneMap(f *function, l local) (fix, bool) {
	list := f.siblings(l.stmt)
	next := slices.Index(list, l.stmt) + 1
	if next == len(list) || !f.since("go1.21") || !underlies[*types.Map](l.Type()) {
		return fix{}, false
	}
	loop, ok := list[next].(*ast.RangeStmt)
	if !ok || !f.copiesInto(loop, l.Var) || !f.makesEmptyMap(l, loop.X) {
		return fix{}, false
	}
	edit := replace(l.stmt, "%[1]s := maps.Clone(%[2]s)\nif %[1]s == nil {\n%[1]s = %[3]s\n}", l.Name(), f.text(loop.X), f.text(l.value))
	edit.End = loop.End()
	return fix{edits: []source.Edit{edit}, slow: []ast.Node{l.stmt, loop}}, true
}

// copiesInto reports whether loop is just for k, v := range from { to[k] = v }, between maps of one type.
func (f *function) copiesInto(loop *ast.RangeStmt, to *types.Var) bool {
	if loop.Tok != token.DEFINE || loop.Value == nil || len(loop.Body.List) != 1 || !isPath(loop.X) ||
		!types.Identical(f.Info.TypeOf(loop.X), to.Type()) || f.mentions(loop.X, to) {
		return false
	}
	lhs, rhs, ok := assignment(loop.Body.List[0])
	index, isIndex := lhs.(*ast.IndexExpr)
	key, value := f.variable(loop.Key), f.variable(loop.Value)
	return ok && isIndex && key != nil && value != nil &&
		f.variable(index.X) == to && f.variable(index.Index) == key && f.variable(rhs) == value
}

// makesEmptyMap reports whether l's value is an empty map, at most sized for from, and means the same once l is in scope.
func (f *function) makesEmptyMap(l local, from ast.Expr) bool {
	if l.value == nil || !types.Identical(l.Type(), f.Info.TypeOf(l.value)) || slices.Contains(source.Words(f.text(l.value)), l.Name()) {
		return false
	}
	if call, ok := f.callTo(l.value, "make"); ok && len(call.Args) == 2 {
		return f.isConstant(call.Args[1]) || f.text(call.Args[1]) == "len("+f.text(from)+")" && f.lookup("len", l.stmt.Pos()) == types.Universe.Lookup("len")
	}
	_, empty := f.startsEmpty(l)
	return empty
}
