package rules

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"pawl/internal/propose/rewrite/source"
)

// cutFirst turns x := strings.Split(s, sep)[0] into x, _, _ := strings.Cut(s, sep).
func (f *function) cutFirst(call *ast.CallExpr) (fix, bool) {
	index, ok := f.parent[call].(*ast.IndexExpr)
	if !ok || !f.isZero(index.Index) || f.holder(index) == nil || f.splitLimit(call) == 1 {
		return fix{}, false
	}
	stmt, ok := f.parent[index].(*ast.AssignStmt)
	if !ok || stmt.Tok != token.DEFINE && stmt.Tok != token.ASSIGN {
		return fix{}, false
	}
	return swap(stmt, "%s, _, _ %s %s", f.text(stmt.Lhs[0]), stmt.Tok, f.cutCall(call)), true
}

func (f *function) cutCall(split *ast.CallExpr) string {
	return "strings.Cut(" + f.text(split.Args[0]) + ", " + f.text(split.Args[1]) + ")"
}

// cutPair turns parts := strings.SplitN(s, sep, 2) into strings.Cut, if parts[1] is only read where it must exist.
func (f *function) cutPair(call *ast.CallExpr) (fix, bool) {
	l, ok := f.declares(f.statement(call))
	if !ok || l.value != call || f.splitLimit(call) != 2 || f.jumps() {
		return fix{}, false
	}
	names := []string{"_", "_", "_"}
	name := func(i int) string {
		if names[i] == "_" {
			names[i] = f.localName([]string{"before", "after", "found"}[i])
		}
		return names[i]
	}
	x := fix{slow: []ast.Node{call}}
	for _, id := range f.uses[l.Var] {
		if index, ok := f.parent[id].(*ast.IndexExpr); ok && f.read(index) {
			i, isInt := f.intValue(index.Index)
			if !isInt || i > 1 || i == 1 && !f.knownPair(index, l.Var) {
				return fix{}, false
			}
			x.edits = append(x.edits, replace(index, "%s", name(int(i))))
			continue
		}
		test := f.parent[f.parent[id]]
		two, ok := f.testsPair(test, l.Var)
		if !ok {
			return fix{}, false
		}
		x.edits = append(x.edits, replace(test, "%s%s", negation(!two), name(2)))
	}
	x.edits = append([]source.Edit{replace(l.stmt, "%s, %s, %s := %s", names[0], names[1], names[2], f.cutCall(call))}, x.edits...)
	return x, true
}

// testsPair reports whether n compares len(v), which is 1 or 2, with a constant, and if so whether it holds for 2.
func (f *function) testsPair(n ast.Node, v *types.Var) (two, ok bool) {
	test, ok := n.(*ast.BinaryExpr)
	if !ok || !f.hasType(test, "bool") {
		return false, false
	}
	length, ok := f.callTo(test.X, "len")
	if !ok || f.variable(length.Args[0]) != v || !f.isConstant(test.Y) {
		return false, false
	}
	holds := func(n int64) bool {
		return constant.Compare(constant.MakeInt64(n), test.Op, f.Info.Types[test.Y].Value)
	}
	return holds(2), holds(1) != holds(2)
}

// knownPair reports whether n runs only after a test has shown that v has two parts.
func (f *function) knownPair(n ast.Node, v *types.Var) bool {
	leavesIfOne := func(stmt ast.Stmt) bool {
		guard, ok := stmt.(*ast.IfStmt)
		if !ok || guard.End() > n.Pos() || len(guard.Body.List) == 0 {
			return false
		}
		two, ok := f.testsPair(guard.Cond, v)
		last := guard.Body.List[len(guard.Body.List)-1]
		return ok && !two && (is[*ast.ReturnStmt](last) || is[*ast.BranchStmt](last))
	}
	for a := range f.ancestors(n) {
		if branch, ok := f.parent[a].(*ast.IfStmt); ok {
			if two, ok := f.testsPair(branch.Cond, v); ok && (two && a == branch.Body || !two && a == branch.Else) {
				return true
			}
		}
		if slices.ContainsFunc(f.siblings(a), leavesIfOne) {
			return true
		}
	}
	return false
}
