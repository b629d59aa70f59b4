package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"pawl/internal/propose/rewrite/source"
)

var growRule = Rule{
	Name:  "grow",
	Title: "Size string buffers from their input",
	Why: "A buffer filled from a string grew step by step, and a bytes.Buffer was copied again at the end. " +
		"It is only written to and then read as a string, so neither its size nor its type can show.",
	Saves: 0.4,
	find:  eachLocal(growBuffer),
}

func growBuffer(f *function, l local) (fix, bool) {
	if !f.since("go1.10") || !f.ownsBuffer(l) || f.jumps() {
		return fix{}, false
	}
	rest := f.siblings(l.stmt)
	for _, stmt := range rest[slices.Index(rest, l.stmt):] {
		input, ok := f.bounds(stmt)
		if !ok || !f.mentions(stmt, l.Var) || !f.isText(input) {
			continue
		}
		x := fix{edits: []source.Edit{insert(stmt.Pos(), "%s.Grow(len(%s))\n", l.Name(), f.text(input))}}
		if typeName(l.Type()) != "strings.Builder" {
			x.edits = append(x.edits, replace(l.stmt, "var %s strings.Builder", l.Name()))
		}
		for _, id := range f.uses[l.Var] {
			x.slow = append(x.slow, id)
		}
		return x, true
	}
	return fix{}, false
}

func (f *function) isText(e ast.Expr) bool {
	return isBasic(f.Info.TypeOf(e), types.IsString) || f.hasType(e, "[]byte") || f.hasType(e, "[]rune")
}

// isNewBuffer reports whether l is an empty bytes.Buffer or strings.Builder, or points to a new one.
func (f *function) isNewBuffer(l local) bool {
	if l.value == nil {
		return f.isBuffer(l.typ) && !underlies[*types.Pointer](l.Type())
	}
	value := l.value
	if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND {
		value = address.X
	}
	if call, ok := f.callTo(value, "new"); ok {
		return l.typ == nil && f.Info.Types[call.Args[0]].IsType() && f.isBuffer(call)
	}
	return l.typ == nil && is[*ast.CompositeLit](value) && f.isBuffer(value)
}

// ownsBuffer reports whether l is a new buffer that only receives methods which both kinds have, with one meaning.
func (f *function) ownsBuffer(l local, also ...string) bool {
	return f.isNewBuffer(l) && every(f.uses[l.Var], func(id *ast.Ident) bool {
		sel, ok := f.parent[id].(*ast.SelectorExpr)
		return ok && slices.Contains(append(also, "Write", "WriteString", "WriteByte", "WriteRune", "Len", "String"), sel.Sel.Name)
	})
}
