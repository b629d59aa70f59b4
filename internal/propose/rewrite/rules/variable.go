package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A local is a variable that a statement declares by itself, in a list of statements.
type local struct {
	*types.Var
	stmt  ast.Stmt
	typ   ast.Expr // nil if it is inferred
	value ast.Expr // nil for the zero value
}

func (f *function) declares(stmt ast.Stmt) (local, bool) {
	l := local{stmt: stmt}
	var name *ast.Ident
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE && len(s.Lhs) == 1 {
			name, l.value = s.Lhs[0].(*ast.Ident), s.Rhs[0]
		}
	case *ast.DeclStmt:
		if d := s.Decl.(*ast.GenDecl); d.Tok == token.VAR && len(d.Specs) == 1 {
			if spec := d.Specs[0].(*ast.ValueSpec); len(spec.Names) == 1 {
				name, l.typ = spec.Names[0], spec.Type
				if len(spec.Values) == 1 {
					l.value = spec.Values[0]
				}
			}
		}
	}
	l.Var, _ = f.Info.Defs[name].(*types.Var)
	return l, l.Var != nil && f.siblings(stmt) != nil
}

// declaration finds the statement that declares v by itself.
func (f *function) declaration(v *types.Var) (local, bool) {
	for stmt := range all[ast.Stmt](f.decl.Body) {
		if v != nil && within(v.Pos(), stmt) {
			if l, ok := f.declares(stmt); ok && l.Var == v {
				return l, true
			}
		}
	}
	return local{}, false
}

// eachLocal makes a finder of a function that looks at one declaration.
func eachLocal(try func(*function, local) (fix, bool)) func(*function) []fix {
	return each(func(f *function, stmt ast.Stmt) (fix, bool) {
		if l, ok := f.declares(stmt); ok {
			return try(f, l)
		}
		return fix{}, false
	})
}

// variable returns the function's own variable that e names, or nil.
func (f *function) variable(e ast.Node) *types.Var {
	if id, ok := e.(*ast.Ident); ok {
		if v, ok := f.Info.ObjectOf(id).(*types.Var); ok && !v.IsField() && within(v.Pos(), f.decl) {
			return v
		}
	}
	return nil
}

// root returns the function's own variable whose storage holds e: x for x and for x.a.b.
func (f *function) root(e ast.Expr) *types.Var {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		if s := f.Info.Selections[sel]; s != nil && s.Kind() == types.FieldVal && !s.Indirect() {
			return f.root(sel.X)
		}
	}
	return f.variable(e)
}

// usesIn returns the mentions of v under n.
func (f *function) usesIn(n ast.Node, v *types.Var) []*ast.Ident {
	return slices.DeleteFunc(slices.Clone(f.uses[v]), func(id *ast.Ident) bool { return !within(id.Pos(), n) })
}

func (f *function) mentions(n ast.Node, v *types.Var) bool { return len(f.usesIn(n, v)) > 0 }

// private reports whether only the statements that name v can read or change
// it: no closure captures it, and nothing takes its address.
func (f *function) private(v *types.Var) bool {
	return v != nil && every(f.uses[v], func(id *ast.Ident) bool {
		return within(v.Pos(), f.owner(id)) && !f.addressed(id)
	})
}

// part climbs from e to the largest expression that lies in e's own storage, such as e.a[1].b.
func (f *function) part(e ast.Expr) ast.Expr {
	switch p := f.parent[e].(type) {
	case *ast.ParenExpr:
		return f.part(p)
	case *ast.SelectorExpr:
		if s := f.Info.Selections[p]; s != nil && s.Kind() == types.FieldVal && !s.Indirect() {
			return f.part(p)
		}
	case *ast.IndexExpr:
		if p.X == e && f.mayBeArray(e) {
			return f.part(p)
		}
	}
	return e
}

func (f *function) mayBeArray(e ast.Expr) bool {
	t := f.Info.TypeOf(e)
	return underlies[*types.Array](t) || underlies[*types.Interface](t) // a type parameter's is an interface
}

// addressed reports whether this occurrence of e yields a pointer into it.
func (f *function) addressed(e ast.Expr) bool {
	e = f.part(e)
	switch p := f.parent[e].(type) {
	case *ast.UnaryExpr:
		return p.Op == token.AND
	case *ast.SliceExpr:
		return p.X == e && f.mayBeArray(e)
	case *ast.SelectorExpr:
		s := f.Info.Selections[p]
		return s != nil && s.Kind() == types.MethodVal && !underlies[*types.Pointer](s.Recv()) &&
			underlies[*types.Pointer](s.Obj().(*types.Func).Signature().Recv().Type())
	}
	return false
}

// assigned reports whether this occurrence of e, or of a part of it, is given a value.
func (f *function) assigned(e ast.Expr) bool {
	e = f.part(e)
	switch p := f.parent[e].(type) {
	case *ast.AssignStmt:
		return slices.Contains(p.Lhs, e)
	case *ast.IncDecStmt:
		return true
	case *ast.RangeStmt:
		return p.Key == e || p.Value == e
	}
	return false
}

// read reports whether this occurrence of e only takes its value.
func (f *function) read(e ast.Expr) bool { return !f.assigned(e) && !f.addressed(e) }

// steady reports whether v keeps its value while n runs.
func (f *function) steady(v *types.Var, n ast.Node) bool {
	return f.private(v) && !within(v.Pos(), n) && every(f.usesIn(n, v), func(id *ast.Ident) bool { return f.read(id) })
}

// assignment returns both sides of a statement x = y.
func assignment(n ast.Node) (lhs, rhs ast.Expr, ok bool) {
	if s, ok := n.(*ast.AssignStmt); ok && s.Tok == token.ASSIGN && len(s.Lhs) == 1 {
		return s.Lhs[0], s.Rhs[0], true
	}
	return nil, nil, false
}

// holder returns the variable that e is the new value of, or nil.
func (f *function) holder(e ast.Expr) *types.Var {
	switch p := f.parent[e].(type) {
	case *ast.AssignStmt:
		if len(p.Lhs) == 1 && p.Rhs[0] == e {
			return f.variable(p.Lhs[0])
		}
	case *ast.ValueSpec:
		if len(p.Names) == 1 {
			return f.variable(p.Names[0])
		}
	}
	return nil
}
