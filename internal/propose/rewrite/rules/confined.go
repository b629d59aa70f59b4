package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// confined reports whether the slice in v never gets a second name, so that nothing
// can tell where its array is, how large that is, or whether an empty slice is nil.
func (f *function) confined(v *types.Var) bool {
	if v == nil || v.Kind() != types.LocalVar || !underlies[*types.Slice](v.Type()) {
		return false
	}
	return every(f.uses[v], func(id *ast.Ident) bool {
		if f.assigned(id) {
			return within(v.Pos(), f.owner(id)) && !f.rangingOver(v, id)
		}
		return f.consumed(id) || f.feeds(id, v)
	})
}

// rangingOver reports whether n is in a loop over v, which holds on to v's array.
func (f *function) rangingOver(v *types.Var, n ast.Node) bool {
	return slices.ContainsFunc(f.loops(n), func(loop ast.Stmt) bool {
		r, ok := loop.(*ast.RangeStmt)
		return ok && f.mentions(r.X, v)
	})
}

// consumed reports whether this occurrence of a slice uses only its length and its elements.
func (f *function) consumed(e ast.Expr) bool {
	switch p := f.parent[e].(type) {
	case *ast.IndexExpr:
		return !f.addressed(p)
	case *ast.RangeStmt:
		return p.X == e
	case *ast.SliceExpr:
		return f.withinLength(p) && f.consumed(p)
	case *ast.CallExpr:
		if f.postponed(p) {
			return false
		}
		switch f.callee(p) {
		case "len", "copy", "strings.Join", "sort.Strings", "sort.Ints", "slices.Sort", "slices.Contains", "slices.Index",
			"(*bytes.Buffer).Write", "(*strings.Builder).Write":
			return true
		case "append":
			return p.Ellipsis.IsValid() && p.Args[1] == e
		}
		return f.Info.Types[p.Fun].IsType() && isBasic(f.Info.TypeOf(p), types.IsString)
	}
	return false
}

// feeds reports whether this occurrence of a slice only goes into v's own next value, as in v = append(v[:0], x).
func (f *function) feeds(e ast.Expr, v *types.Var) bool {
	switch p := f.parent[e].(type) {
	case *ast.SliceExpr:
		return f.withinLength(p) && f.feeds(p, v)
	case *ast.CallExpr:
		// Appending to a part of v overwrites v's elements, which other arguments may be reading.
		return f.isAppend(p) && p.Args[0] == e && (f.variable(e) == v || len(f.usesIn(p, v)) == 1) && f.feeds(p, v)
	}
	return f.holder(e) == v
}

func (f *function) isAppend(call *ast.CallExpr) bool {
	name := f.callee(call)
	return name == "append" || name == "unicode/utf8.AppendRune" || strings.HasPrefix(name, "strconv.Append")
}

// withinLength reports whether s is x[i:], x[:0] or x[i:len(x)-k], which cannot reach into spare capacity.
func (f *function) withinLength(s *ast.SliceExpr) bool {
	if s.High == nil || s.Slice3 {
		return !s.Slice3
	}
	if less, ok := s.High.(*ast.BinaryExpr); ok && less.Op == token.SUB {
		length, isLen := f.callTo(less.X, "len")
		k, isInt := f.intValue(less.Y)
		return isLen && isInt && k >= 0 && f.variable(s.X) != nil && f.variable(length.Args[0]) == f.variable(s.X)
	}
	return f.isZero(s.High)
}

// An emptiness describes a declaration that makes an empty slice or map.
type emptiness struct {
	typ      ast.Expr
	isNil    bool
	capacity ast.Expr // nil unless make was given one
}

func (f *function) startsEmpty(l local) (emptiness, bool) {
	if l.value == nil {
		return emptiness{typ: l.typ, isNil: true}, true
	}
	if !types.Identical(l.Type(), f.Info.TypeOf(l.value)) {
		return emptiness{}, false
	}
	if literal, ok := l.value.(*ast.CompositeLit); ok {
		return emptiness{typ: literal.Type}, len(literal.Elts) == 0
	}
	call, ok := f.callTo(l.value, "make")
	if !ok {
		return emptiness{}, false
	}
	empty := emptiness{typ: call.Args[0]}
	if len(call.Args) == 3 {
		empty.capacity = call.Args[2]
	}
	return empty, len(call.Args) == 1 || f.isZero(call.Args[1])
}
