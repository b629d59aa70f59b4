package rules

import (
	"go/ast"
	"go/token"
	"go/types"

	"pawl/internal/propose/rewrite/source"
)

var rangeCopyRule = Rule{
	Name:  "rangecopy",
	Title: "Range over large structs without copying them",
	Why:   "Each pass copied a whole element to read some of its fields. Nothing in the loop can change the slice or its elements.",
	Saves: 0.7,
	find:  each(rangeInPlace),
}

// largeStruct is the size in bytes from which a copy costs more than a pointer.
const largeStruct = 96

func rangeInPlace(f *function, loop *ast.RangeStmt) (fix, bool) {
	element := f.variable(loop.Value)
	if element == nil || loop.Tok != token.DEFINE || !underlies[*types.Slice](f.Info.TypeOf(loop.X)) ||
		!underlies[*types.Struct](element.Type()) || !isPath(loop.X) {
		return fix{}, false
	}
	if size, known := f.sizeOf(element.Type()); !known || size < largeStruct {
		return fix{}, false
	}
	readsField := func(id *ast.Ident) bool { return is[*ast.SelectorExpr](f.parent[id]) && f.part(id) != id && f.read(id) }
	if !f.private(element) || !every(f.uses[element], readsField) || !f.quiet(loop.Body) || f.reassigns(loop.Body, loop.X) {
		return fix{}, false
	}
	index := f.text(loop.Key)
	if isBlank(loop.Key) {
		index = f.localName("i")
	}
	return fix{slow: []ast.Node{loop.X}, edits: []source.Edit{
		{Pos: loop.Key.Pos(), End: loop.Value.End(), Text: index},
		insert(loop.Body.List[0].Pos(), "%s := &%s[%s]\n", element.Name(), f.text(loop.X), index),
	}}, true
}

// reassigns reports whether n assigns to a variable that the path e goes through.
func (f *function) reassigns(n ast.Node, e ast.Expr) bool {
	return contains(e, func(id *ast.Ident) bool {
		v := f.variable(id)
		return v != nil && !every(f.usesIn(n, v), func(use *ast.Ident) bool { return f.read(use) })
	})
}
