package rules

import (
	"go/ast"
	"go/types"

	"pawl/internal/propose/rewrite/source"
)

var scratchRule = Rule{
	Name:  "scratch",
	Title: "Give scratch slices room on the stack",
	Why: "A slice of constant capacity that stays in its function lives on the stack until it outgrows that capacity. " +
		"Only its length and elements are ever used, so the capacity cannot show.",
	Saves: 0.7,
	find:  eachLocal(roomyScratch),
}

// Stack room must be cleared on every call, so there is not much of it.
const (
	scratchBytes    = 64
	scratchElements = 8
	largestElement  = 32
)

func roomyScratch(f *function, l local) (fix, bool) {
	slice, ok := l.Type().Underlying().(*types.Slice)
	if !ok || !f.confined(l.Var) {
		return fix{}, false
	}
	empty, isEmpty := f.startsEmpty(l)
	size, known := f.sizeOf(slice.Elem())
	if !isEmpty || !known || size == 0 || size > largestElement {
		return fix{}, false
	}
	var x fix
	for _, id := range f.uses[l.Var] {
		if call, ok := f.parent[id].(*ast.CallExpr); ok && f.isAppend(call) && call.Args[0] == id {
			x.slow = append(x.slow, call)
		} else if _, value, ok := assignment(f.parent[id]); ok && !f.mentions(value, l.Var) {
			return fix{}, false // the room would be thrown away
		}
	}
	room := max(scratchBytes/size, scratchElements)
	if empty.capacity == nil {
		x.edits = []source.Edit{replace(l.stmt, "%s := make(%s, 0, %d)", l.Name(), f.text(empty.typ), room)}
	} else if had, ok := f.intValue(empty.capacity); ok && had < room && is[*ast.BasicLit](empty.capacity) {
		x.edits = []source.Edit{replace(empty.capacity, "%d", room)}
	}
	return x, len(x.edits) > 0 && len(x.slow) > 0
}

// sizeOf returns a type's size in bytes, which generic code may not know.
func (f *function) sizeOf(t types.Type) (size int64, known bool) {
	if isGeneric(f.Info.Defs[f.decl.Name].(*types.Func)) && !underlies[*types.Basic](t) {
		return 0, false
	}
	return f.Sizes.Sizeof(t), true
}
