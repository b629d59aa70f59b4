package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pawl/internal/propose/rewrite/source"
)

// A function is a declaration, indexed for the questions that rules ask.
type function struct {
	*source.Package
	file   *source.File
	decl   *ast.FuncDecl
	parent map[ast.Node]ast.Node
	uses   map[types.Object][]*ast.Ident
	coined map[string]bool // the names that the current rule has made up
}

func newFunction(p *source.Package, decl *ast.FuncDecl) *function {
	f := &function{
		Package: p, file: p.FileAt(decl.Pos()), decl: decl,
		parent: map[ast.Node]ast.Node{}, uses: map[types.Object][]*ast.Ident{},
	}
	ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
		if len(stack) > 0 {
			f.parent[n] = stack[len(stack)-1]
		}
		if id, ok := n.(*ast.Ident); ok && p.Info.Uses[id] != nil {
			f.uses[p.Info.Uses[id]] = append(f.uses[p.Info.Uses[id]], id)
		}
		return true
	})
	return f
}

// all yields the nodes of type T under root, in source order.
func all[T ast.Node](root ast.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := range ast.Preorder(root) {
			if t, ok := n.(T); ok && !yield(t) {
				return
			}
		}
	}
}

// contains reports whether a node of type T under root passes the test.
func contains[T ast.Node](root ast.Node, test func(T) bool) bool {
	for n := range all[T](root) {
		if test(n) {
			return true
		}
	}
	return false
}

func has[T ast.Node](root ast.Node) bool { return contains(root, func(T) bool { return true }) }

func every[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(x T) bool { return !test(x) })
}

func is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

func (f *function) text(n ast.Node) string { return f.file.Text(n.Pos(), n.End()) }

// since reports whether the file may use what came with a release, such as "go1.21".
func (f *function) since(release string) bool {
	return version.Compare(f.GoVersion(f.file), release) >= 0
}

// ancestors yields the nodes around n, from the inside out.
func (f *function) ancestors(n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for n = f.parent[n]; n != nil && yield(n); n = f.parent[n] {
		}
	}
}

// owner returns the function literal or declaration whose body n is in.
func (f *function) owner(n ast.Node) ast.Node {
	for a := range f.ancestors(n) {
		if is[*ast.FuncLit](a) {
			return a
		}
	}
	return f.decl
}

// loops returns the loops of n's own function that repeat n, from the inside out.
func (f *function) loops(n ast.Node) []ast.Stmt {
	var loops []ast.Stmt
	for a := range f.ancestors(n) {
		switch a := a.(type) {
		case *ast.FuncLit:
			return loops
		case *ast.ForStmt:
			if a.Init == nil || !within(n.Pos(), a.Init) {
				loops = append(loops, a)
			}
		case *ast.RangeStmt:
			if within(n.Pos(), a.Body) {
				loops = append(loops, a)
			}
		}
	}
	return loops
}

// siblings returns the list of statements that n is in. Without one, no statement can go beside n.
func (f *function) siblings(n ast.Node) []ast.Stmt {
	var list []ast.Stmt
	switch p := f.parent[n].(type) {
	case *ast.BlockStmt:
		list = p.List
	case *ast.CaseClause:
		list = p.Body
	case *ast.CommClause:
		list = p.Body
	}
	if stmt, ok := n.(ast.Stmt); ok && slices.Contains(list, stmt) {
		return list
	}
	return nil
}

// jumps reports whether a goto may upset the order of statements.
func (f *function) jumps() bool {
	return contains(f.decl, func(b *ast.BranchStmt) bool { return b.Tok == token.GOTO })
}

func (f *function) lookup(name string, pos token.Pos) types.Object {
	_, obj := f.Info.Scopes[f.file.Syntax].Innermost(pos).LookupParent(name, pos)
	return obj
}

// unshadowed reports whether a name means at pos what it means to the package.
func (f *function) unshadowed(name string, pos token.Pos) bool {
	return f.lookup(name, pos) == f.Types.Scope().Lookup(name)
}

// localName makes up a name like base that the function does not use.
func (f *function) localName(base string) string {
	words := source.Words(f.text(f.decl))
	return f.coin(base, func(name string) bool { return slices.Contains(words, name) })
}

// packageName makes up a name like base that no file of the package uses.
func (f *function) packageName(base string) string { return f.coin(base, f.Mentions) }

func (f *function) coin(base string, taken func(string) bool) string {
	name := base
	for n := 2; f.coined[name] || taken(name) || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; n++ {
		name = base + strconv.Itoa(n)
	}
	f.coined[name] = true
	return name
}

// camel joins words into an unexported name.
func camel(first, second string) string {
	head := []rune(first)
	for i := range head {
		// An initialism is lowered whole: URLPath gives urlPath.
		if !unicode.IsUpper(head[i]) || i > 0 && i+1 < len(head) && unicode.IsLower(head[i+1]) {
			break
		}
		head[i] = unicode.ToLower(head[i])
	}
	initial, size := utf8.DecodeRuneInString(second)
	return string(head) + string(unicode.ToUpper(initial)) + second[size:]
}

// lift deletes a statement with its comments, and returns the comments that were over it and beside it.
func (f *function) lift(stmt ast.Stmt) (edit source.Edit, over, beside string) {
	edit = source.Edit{Pos: stmt.Pos(), End: stmt.End()}
	first, last := f.Fset.Position(stmt.Pos()), f.Fset.Position(stmt.End())
	for _, group := range f.file.Syntax.Comments {
		switch start := f.Fset.Position(group.Pos()); {
		case f.Fset.Position(group.End()).Line == first.Line-1 && start.Column == first.Column:
			edit.Pos, over = group.Pos(), f.text(group)+"\n"
		case start.Line == last.Line && group.Pos() == stmt.End()+1:
			edit.End, beside = group.End(), " "+f.text(group)
		}
	}
	rest := f.file.Text(edit.End, f.decl.End())
	edit.End += token.Pos(len(rest) - len(strings.TrimLeft(rest, "; \t\n")))
	return edit, over, beside
}
