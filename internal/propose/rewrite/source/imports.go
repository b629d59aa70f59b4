package source

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// mendImports adds the wanted imports to a file's text and drops the Importable
// ones that it no longer uses. Nothing outside the import declarations changes.
func mendImports(text string, wanted []string) (string, error) {
	fset := token.NewFileSet()
	whole, err := parser.ParseFile(fset, "", text, parser.ParseComments)
	if err != nil {
		return "", err
	}
	start, end := importLines(text, whole)
	const clause = "package p\n"
	header, err := parser.ParseFile(fset, "", clause+text[start:end], parser.ParseComments)
	if err != nil {
		return "", err
	}
	changed := false
	for _, path := range Importable {
		if spec := findImport(whole, path); spec != nil && !astutil.UsesImport(whole, path) {
			changed = astutil.DeleteNamedImport(fset, header, localName(spec), path) || changed
		}
	}
	for _, path := range wanted {
		// The name may turn out to be a variable's.
		if astutil.AddImport(fset, whole, path) && astutil.UsesImport(whole, path) {
			changed = astutil.AddImport(fset, header, path) || changed
		}
	}
	if !changed {
		return text, nil
	}
	var out strings.Builder
	if err := format.Node(&out, fset, header); err != nil {
		return "", err
	}
	return text[:start] + strings.TrimPrefix(out.String(), clause) + text[end:], nil
}

// importLines returns the offsets of the lines that follow the package clause, up to the last import.
func importLines(text string, file *ast.File) (start, end int) {
	nextLine := func(pos token.Pos) int {
		offset := int(pos - file.FileStart)
		return offset + strings.IndexByte(text[offset:], '\n') + 1
	}
	start = nextLine(file.Name.End())
	end = start
	for _, decl := range file.Decls {
		if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			end = nextLine(d.End())
		}
	}
	return start, end
}

func findImport(file *ast.File, path string) *ast.ImportSpec {
	for _, spec := range file.Imports {
		if spec.Path.Value == strconv.Quote(path) {
			return spec
		}
	}
	return nil
}

func localName(spec *ast.ImportSpec) string {
	if spec.Name == nil {
		return ""
	}
	return spec.Name.Name
}

// ImportPath returns the Importable package that goes by name, or "".
func ImportPath(name string) string {
	if i := slices.IndexFunc(Importable, func(p string) bool { return path.Base(p) == name }); i >= 0 {
		return Importable[i]
	}
	return ""
}
