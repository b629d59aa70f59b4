package rules

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"pawl/internal/propose/rewrite/source"
)

var bufferRule = Rule{
	Name:  "buffer",
	Title: "Build short strings on the stack",
	Why: "A buffer's bytes live on the heap, while a small slice stays on the stack and leaves only the string to allocate. " +
		"The buffer never leaves the function, and is only written to and then read as a string.",
	Saves: 0.35,
	find:  eachLocal(stackBuffer),
}

func stackBuffer(f *function, l local) (fix, bool) {
	if _, sized := growBuffer(f, l); sized || !f.ownsBuffer(l, "Grow") {
		return fix{}, false
	}
	x := swap(l.stmt, "%s := make([]byte, 0, %d)", l.Name(), scratchBytes)
	for _, id := range f.uses[l.Var] {
		call, ok := f.parent[f.parent[id]].(*ast.CallExpr)
		if !ok || call.Fun != f.parent[id] || f.owner(id) != f.owner(l.stmt) {
			return fix{}, false
		}
		edit, ok := f.asSlice(call, l)
		if !ok {
			return fix{}, false
		}
		x.edits, x.slow = append(x.edits, edit), append(x.slow, call)
	}
	return x, true
}

// asSlice returns what a call of a buffer's method becomes when the buffer is a byte slice.
func (f *function) asSlice(call *ast.CallExpr, l local) (source.Edit, bool) {
	b, stmt := l.Name(), f.parent[call]
	method := call.Fun.(*ast.SelectorExpr).Sel.Name
	switch method {
	case "Len":
		return replace(call, "len(%s)", b), !f.discarded(call)
	case "String": // it copies, which a loop must not start to do
		return replace(call, "string(%s)", b), !f.discarded(call) && (is[*ast.ReturnStmt](f.statement(call)) || len(f.loops(call)) == len(f.loops(l.stmt)))
	}
	arg := call.Args[0]
	if !is[*ast.ExprStmt](stmt) || f.siblings(stmt) == nil || f.mentions(arg, l.Var) {
		return source.Edit{}, false
	}
	switch method {
	case "Grow":
		size := f.localName("size")
		return replace(stmt, "if %[1]s := %[2]s; %[1]s > cap(%[3]s) {\n%[3]s = make([]byte, 0, %[1]s)\n}", size, f.text(arg), b), f.grownForBytes(l, stmt, arg)
	case "WriteByte":
		return replace(stmt, "%[1]s = append(%[1]s, %s)", b, f.text(arg)), true
	case "WriteRune":
		return replace(stmt, "%[1]s = utf8.AppendRune(%[1]s, %s)", b, f.text(arg)), f.since("go1.18")
	}
	terms := f.terms(arg)
	if !f.anyOrder(terms) {
		terms = []ast.Expr{arg}
	}
	var lines []string
	for _, term := range terms {
		lines = append(lines, b+" = "+f.appending(b, term))
	}
	return replace(stmt, "%s", strings.Join(lines, "\n")), true
}

// grownForBytes reports whether grow sizes a new buffer, by a sum that cannot be negative, for a loop that
// writes single bytes. Only then does appending save more than the final copy costs.
func (f *function) grownForBytes(l local, grow ast.Node, size ast.Expr) bool {
	uses := f.uses[l.Var]
	natural := every(f.terms(size), func(term ast.Expr) bool {
		n, constant := f.intValue(term)
		_, length := f.callTo(term, "len")
		return length || constant && n >= 0
	})
	return natural && within(uses[0].Pos(), grow) && f.parent[grow] == f.parent[l.stmt] && !f.jumps() &&
		slices.ContainsFunc(uses, func(id *ast.Ident) bool {
			return f.parent[id].(*ast.SelectorExpr).Sel.Name == "WriteByte" && len(f.loops(id)) > len(f.loops(l.stmt))
		})
}

// appending returns the expression that appends a string or a byte slice to b.
func (f *function) appending(b string, e ast.Expr) string {
	if c, ok := f.character(e); ok {
		return fmt.Sprintf("append(%s, %s)", b, c)
	}
	if code, ok := f.appendingNumber(b, e); ok {
		return code
	}
	return fmt.Sprintf("append(%s, %s...)", b, f.text(e))
}
