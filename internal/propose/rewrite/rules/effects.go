package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// callDepth bounds how far into the package's own functions effects are looked for.
const callDepth = 3

// quiet reports whether running n changes nothing but the function's private variables.
func (f *function) quiet(n ast.Node) bool { return f.quietTo(n, callDepth) }

func (f *function) quietTo(root ast.Node, depth int) bool {
	return !contains(root, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && f.assigned(e) && f.part(e) == e && !isBlank(e) && !f.private(f.root(e)) {
			return true
		}
		switch n := n.(type) {
		case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt:
			return true
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		case *ast.RangeStmt:
			return !f.sized(n.X) && !isBasic(f.Info.TypeOf(n.X), types.IsInteger)
		case *ast.CallExpr:
			return !f.quietCall(n, depth)
		}
		return false
	})
}

func (f *function) quietCall(call *ast.CallExpr, depth int) bool {
	if _, ok := f.callTo(call, "len", "cap", "make", "new", "min", "max", "errors.New"); ok || f.Info.Types[call.Fun].IsType() {
		return true
	}
	fn := typeutil.StaticCallee(f.Info, call)
	if fn == nil {
		return false
	}
	if fn.Pkg() != f.Types {
		return pure(fn)
	}
	decl := f.funcDecl(fn)
	return depth > 0 && decl != nil && decl.Body != nil && !f.variesByPlatform(fn) &&
		newFunction(f.Package, decl).quietTo(decl.Body, depth-1)
}

func (f *function) funcDecl(fn *types.Func) *ast.FuncDecl {
	for _, d := range f.FileAt(fn.Pos()).Syntax.Decls {
		if decl, ok := d.(*ast.FuncDecl); ok && decl.Name.Pos() == fn.Pos() {
			return decl
		}
	}
	return nil
}

// pure reports whether fn is a standard function that only computes its results from its arguments.
func pure(fn *types.Func) bool {
	computing := []string{"bytes", "math", "math/bits", "strconv", "strings", "unicode", "unicode/utf8"}
	if fn.Pkg() == nil || !slices.Contains(computing, fn.Pkg().Path()) || fn.Signature().Recv() != nil {
		return false
	}
	for param := range fn.Signature().Params().Variables() {
		if underlies[*types.Signature](param.Type()) {
			return false
		}
	}
	return !strings.HasPrefix(fn.Name(), "Append") && !strings.HasPrefix(fn.Name(), "Encode")
}

// sized reports whether e is a string, slice, array or map.
func (f *function) sized(e ast.Expr) bool {
	t := f.Info.TypeOf(e)
	return isBasic(t, types.IsString) || underlies[*types.Slice](t) || underlies[*types.Array](t) || underlies[*types.Map](t)
}

// anyOrder reports whether the expressions give the same values however their evaluation is
// arranged. Go orders calls among themselves, but not against the reading of variables.
func (f *function) anyOrder(list []ast.Expr) bool {
	varying := slices.DeleteFunc(slices.Clone(list), f.isConstant)
	return len(varying) < 2 || every(varying, func(e ast.Expr) bool { return f.quiet(e) }) || every(varying, f.ordered)
}

// anyTime reports whether a call can give way to plain operands, which Go may read after the statement's other calls.
func (f *function) anyTime(call ast.Expr, operands ...ast.Expr) bool {
	if every(operands, func(e ast.Expr) bool { return f.isConstant(e) || f.ordered(e) }) {
		return true
	}
	stmt := f.statement(call)
	return !contains(stmt, func(e ast.Expr) bool {
		apart := e.End() <= call.Pos() || call.End() <= e.Pos()
		return apart && f.statement(e) == stmt && (is[*ast.CallExpr](e) || is[*ast.UnaryExpr](e)) && !f.quiet(e)
	})
}

// ordered reports whether e is a true call, or else beyond the reach of any.
func (f *function) ordered(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	switch {
	case !ok:
		return f.private(f.root(e))
	case f.Info.Types[call.Fun].IsType():
		return underlies[*types.Basic](f.Info.TypeOf(call.Args[0])) && f.ordered(call.Args[0])
	}
	return !f.Info.Types[call.Fun].IsBuiltin()
}

// isPath reports whether e is a name or a chain of fields, and so cheap to repeat.
func isPath(e ast.Expr) bool {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		return isPath(sel.X)
	}
	return is[*ast.Ident](e)
}
