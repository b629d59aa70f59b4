package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"slices"
	"strings"
)

// An Edit replaces the source from Pos to End. Its text need not be formatted.
type Edit struct {
	Pos, End token.Pos
	Text     string
}

// A Patch changes one function.
type Patch struct {
	Func    *ast.FuncDecl
	Edits   []Edit   // within Func, and not overlapping
	Decls   []string // new package-level declarations, to go above Func
	Imports []string // the Importable packages that the new code names
}

// Apply returns the package with the patch made, or an error if it would not compile.
func (p *Package) Apply(patch Patch) (*Package, error) {
	old := p.FileAt(patch.Func.Pos())
	text, err := old.patched(patch)
	if err != nil {
		return nil, err
	}
	file := *old
	if file.text, err = mendImports(text, patch.Imports); err != nil {
		return nil, err
	}
	if err := file.parse(p.Fset); err != nil {
		return nil, err
	}
	next := *p
	next.Files = slices.Clone(p.Files)
	next.Files[slices.Index(p.Files, old)] = &file
	return &next, next.check()
}

// patched formats the new code alone, as the rest of the file may not be gofmt's.
func (f *File) patched(patch Patch) (string, error) {
	fn := patch.Func
	top := fn.Pos()
	if fn.Doc != nil {
		top = fn.Doc.Pos()
	}
	var out strings.Builder
	out.WriteString(f.Text(f.Syntax.FileStart, top))
	for _, decl := range patch.Decls {
		formatted, err := format.Source([]byte(decl))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "%s\n\n", formatted)
	}
	body, err := format.Source([]byte(f.Splice(fn, patch.Edits)))
	if err != nil {
		return "", err
	}
	out.WriteString(f.Text(top, fn.Pos()))
	out.Write(body)
	out.WriteString(f.Text(fn.End(), f.Syntax.FileEnd))
	return out.String(), nil
}

// Splice returns the text of n with the edits made.
func (f *File) Splice(n ast.Node, edits []Edit) string {
	var out strings.Builder
	at := n.Pos()
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End))
	}) {
		out.WriteString(f.Text(at, e.Pos))
		out.WriteString(e.Text)
		at = e.End
	}
	out.WriteString(f.Text(at, n.End()))
	return out.String()
}
