package param

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
)

// findGo lists constants, variables and the fields of composite literals.
func findGo(text string) ([]definition, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var all []definition
	for _, decl := range file.Decls {
		scope := ""
		if function, ok := decl.(*ast.FuncDecl); ok {
			scope = function.Name.Name
		}
		for node := range ast.Preorder(decl) {
			names, values := goBindings(node)
			_, isField := node.(*ast.KeyValueExpr)
			for i, name := range names {
				id, ok := name.(*ast.Ident)
				if !ok {
					continue
				}
				d := definition{name: qualify(scope, id.Name), offset: int(id.Pos() - file.FileStart), minor: isField, spell: typed("`")}
				if len(values) == len(names) {
					if literal := goLiteral(values[i]); literal != nil {
						d.offset = int(literal.Pos() - file.FileStart)
						d.literal = text[d.offset : literal.End()-file.FileStart]
					}
				}
				all = append(all, d)
			}
		}
	}
	return all, nil
}

func goBindings(node ast.Node) (names, values []ast.Expr) {
	switch node := node.(type) {
	case *ast.ValueSpec:
		for _, name := range node.Names {
			names = append(names, name)
		}
		return names, node.Values
	case *ast.AssignStmt:
		if node.Tok == token.DEFINE {
			return node.Lhs, node.Rhs
		}
	case *ast.KeyValueExpr:
		return []ast.Expr{node.Key}, []ast.Expr{node.Value}
	}
	return nil, nil
}

// goLiteral finds the literal of 5, -5, (5), int64(5) or 5 * time.Second.
func goLiteral(value ast.Expr) ast.Expr {
	switch value := ast.Unparen(value).(type) {
	case *ast.BasicLit:
		if value.Kind != token.CHAR {
			return value
		}
	case *ast.Ident:
		if value.Name == "true" || value.Name == "false" {
			return value
		}
	case *ast.UnaryExpr:
		if _, ok := value.X.(*ast.BasicLit); ok && value.Op == token.SUB {
			return value
		}
	case *ast.CallExpr:
		if _, isType := types.Universe.Lookup(types.ExprString(value.Fun)).(*types.TypeName); isType && len(value.Args) == 1 {
			return goLiteral(value.Args[0])
		}
	case *ast.BinaryExpr:
		if value.Op == token.MUL && strings.HasPrefix(types.ExprString(value.Y), "time.") {
			return goLiteral(value.X)
		}
	}
	return nil
}
