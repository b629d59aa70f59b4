package rules

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/tools/go/types/typeutil"
)

// callee names what a call calls: "len", "strings.Split" or "(*bytes.Buffer).Write".
// It is "" for a dynamic call and for anything but a call.
func (f *function) callee(n ast.Node) string {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return ""
	}
	switch obj := typeutil.Callee(f.Info, call).(type) {
	case *types.Builtin:
		return obj.Name()
	case *types.Func:
		if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
			if s := f.Info.Selections[sel]; s != nil && s.Kind() == types.MethodExpr {
				return "" // its arguments are shifted by one
			}
		}
		return obj.FullName()
	}
	return ""
}

// callTo returns n if it is a call of one of the named functions, with each argument written out.
func (f *function) callTo(n ast.Node, names ...string) (*ast.CallExpr, bool) {
	if !slices.Contains(names, f.callee(n)) {
		return nil, false
	}
	call := n.(*ast.CallExpr)
	if len(call.Args) == 1 {
		if _, several := f.Info.TypeOf(call.Args[0]).(*types.Tuple); several {
			return nil, false
		}
	}
	return call, true
}

// receiver returns x of a call x.m(...).
func receiver(call *ast.CallExpr) ast.Expr {
	return ast.Unparen(call.Fun).(*ast.SelectorExpr).X
}

// conversion returns the operand of e, if e converts it to the type named to from the type named from.
func (f *function) conversion(e ast.Expr, to, from string) (ast.Expr, bool) {
	call, ok := e.(*ast.CallExpr)
	if !ok || !f.Info.Types[call.Fun].IsType() || !f.hasType(call, to) || !f.hasType(call.Args[0], from) {
		return nil, false
	}
	return call.Args[0], true
}

// hasType reports whether e's type is the one named, such as "string", "[]byte" or "bytes.Buffer".
func (f *function) hasType(e ast.Expr, name string) bool {
	t := f.Info.TypeOf(e)
	return t != nil && typeName(t) == name
}

func typeName(t types.Type) string {
	switch t := types.Unalias(types.Default(t)).(type) {
	case *types.Basic:
		switch t.Kind() {
		case types.Byte:
			return "byte"
		case types.Rune:
			return "rune"
		}
	case *types.Slice:
		return "[]" + typeName(t.Elem())
	case *types.TypeParam:
		return "" // it may be called anything
	}
	return types.Unalias(types.Default(t)).String()
}

func pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

// underlies reports whether t's underlying type is a T.
func underlies[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// isBasic reports whether t's underlying type is basic, and of one of the kinds.
func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func (f *function) isConstant(e ast.Expr) bool { return f.Info.Types[e].Value != nil }

func (f *function) stringValue(e ast.Expr) (string, bool) {
	if v := f.Info.Types[e].Value; v != nil && v.Kind() == constant.String {
		return constant.StringVal(v), true
	}
	return "", false
}

// stringLiteral is stringValue without named constants, whose names must not be lost.
func (f *function) stringLiteral(e ast.Expr) (string, bool) {
	if !is[*ast.BasicLit](e) {
		return "", false
	}
	return f.stringValue(e)
}

func (f *function) intValue(e ast.Expr) (int64, bool) {
	if v := f.Info.Types[e].Value; v != nil && v.Kind() == constant.Int {
		return constant.Int64Val(v)
	}
	return 0, false
}

func (f *function) isZero(e ast.Expr) bool {
	n, ok := f.intValue(e)
	return ok && n == 0
}

func (f *function) isEmptyString(e ast.Expr) bool {
	s, ok := f.stringLiteral(e)
	return ok && s == ""
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// terms splits a + b + c.
func (f *function) terms(e ast.Expr) []ast.Expr {
	if sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD && !f.isConstant(sum) {
		return append(f.terms(sum.X), f.terms(sum.Y)...)
	}
	return []ast.Expr{e}
}

// operand brackets code with an operator of the given precedence, if the place of n calls for that.
func (f *function) operand(n ast.Expr, code string, precedence int) string {
	binds := false
	switch p := f.parent[n].(type) {
	case *ast.BinaryExpr:
		binds = p.Op.Precedence() > precedence || p.Op.Precedence() == precedence && p.Y == n && p.Op != token.ADD
	case *ast.IndexExpr:
		binds = p.X == n
	case *ast.SliceExpr:
		binds = p.X == n
	case *ast.UnaryExpr:
		binds = true
	}
	if binds {
		return "(" + code + ")"
	}
	return code
}

// discarded reports whether a call is made for its effect alone.
func (f *function) discarded(call *ast.CallExpr) bool {
	return is[*ast.ExprStmt](f.parent[call]) || f.postponed(call)
}

// postponed reports whether a call is that of a go or defer statement.
func (f *function) postponed(call *ast.CallExpr) bool {
	return is[*ast.GoStmt](f.parent[call]) || is[*ast.DeferStmt](f.parent[call])
}

func negation(negate bool) string {
	if negate {
		return "!"
	}
	return ""
}

// returned returns x, if e is a function literal whose whole body is return x.
func returned(e ast.Expr) (ast.Expr, bool) {
	fn, ok := e.(*ast.FuncLit)
	if !ok || len(fn.Body.List) != 1 || len(fn.Type.Results.List[0].Names) > 0 {
		return nil, false
	}
	result, ok := fn.Body.List[0].(*ast.ReturnStmt)
	if !ok {
		return nil, false
	}
	return result.Results[0], true
}

// character returns the rune literal for e, if e is a string literal of one ASCII character.
func (f *function) character(e ast.Expr) (string, bool) {
	s, ok := f.stringLiteral(e)
	if !ok || len(s) != 1 || s[0] >= utf8.RuneSelf {
		return "", false
	}
	return strconv.QuoteRune(rune(s[0])), true
}

func isGeneric(fn *types.Func) bool {
	return fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0
}
