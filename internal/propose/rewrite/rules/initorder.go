package rules

import (
	"go/ast"
	"go/types"
)

// canHoist reports whether a new package-level variable would be set before the function
// first runs. Go sees to that for the calls it can trace from a variable's initializer,
// but it does not trace calls through interfaces.
func (f *function) canHoist() bool {
	self := f.Info.Defs[f.decl.Name]
	for _, init := range f.Info.InitOrder {
		runs := contains(init.Rhs, func(call *ast.CallExpr) bool { return !f.Info.Types[call.Fun].IsType() })
		if runs && f.reach(init.Rhs, true)[self] && !f.reach(init.Rhs, false)[self] {
			return false
		}
	}
	return true
}

// reach returns the package's declarations that n refers to, however indirectly.
// With methods set, reaching a type reaches all its methods.
func (f *function) reach(n ast.Node, methods bool) map[types.Object]bool {
	declarations := f.declarations()
	reached := map[types.Object]bool{}
	var visit func(types.Object)
	walk := func(n ast.Node) {
		for id := range all[*ast.Ident](n) {
			obj := f.Info.Uses[id]
			if fn, ok := obj.(*types.Func); ok {
				obj = fn.Origin()
			}
			visit(obj)
		}
	}
	visit = func(obj types.Object) {
		if reached[obj] || declarations[obj] == nil {
			return
		}
		reached[obj] = true
		walk(declarations[obj])
		if named, ok := obj.Type().(*types.Named); ok && methods {
			for method := range named.Methods() {
				visit(method)
			}
		}
	}
	walk(n)
	return reached
}

// declarations maps the package's objects to the syntax that declares them.
func (f *function) declarations() map[types.Object]ast.Node {
	found := map[types.Object]ast.Node{}
	for _, file := range f.Files {
		ast.Inspect(file.Syntax, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				found[f.Info.Defs[n.Name]] = n
			case *ast.TypeSpec:
				found[f.Info.Defs[n.Name]] = n
			case *ast.ValueSpec:
				for _, name := range n.Names {
					found[f.Info.Defs[name]] = n
				}
			default:
				return true
			}
			return false
		})
	}
	return found
}
