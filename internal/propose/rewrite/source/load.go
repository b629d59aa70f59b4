// Package source holds type-checked Go packages in memory and patches them one
// function at a time. A patch formats only what it touches, mends the imports,
// and is refused unless the package still type-checks.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"
)

// Importable lists the standard packages whose imports a patch may add or remove.
var Importable = []string{"bytes", "cmp", "fmt", "maps", "regexp", "slices", "sort", "strconv", "strings", "unicode/utf8"}

// A Package is one type-checked package, without its tests. It is immutable.
type Package struct {
	Dir   string // absolute
	Fset  *token.FileSet
	Files []*File
	Types *types.Package
	Info  *types.Info
	Sizes types.Sizes

	path      string
	goVersion string
	importer  types.Importer
	unseen    []*File // tests, and the files that build constraints leave out
}

// Load reads the main modules' packages that the patterns name, from dir. It
// passes over those that use cgo or do not compile, unless that is all of them.
func Load(ctx context.Context, dir string, patterns ...string) ([]*Package, error) {
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps |
		packages.NeedExportFile | packages.NeedModule | packages.NeedTypesSizes
	listed, err := packages.Load(&packages.Config{Context: ctx, Dir: dir, Mode: mode}, slices.Concat(patterns, Importable)...)
	if err != nil {
		return nil, fmt.Errorf("listing Go packages: %w", err)
	}
	fset := token.NewFileSet()
	imports := exportData(fset, listed)
	var loaded []*Package
	var problems []error
	for _, l := range listed {
		if l.Module == nil || !l.Module.Main || len(l.GoFiles) == 0 {
			continue
		}
		if p, err := read(l, fset, imports); err != nil {
			problems = append(problems, err)
		} else {
			loaded = append(loaded, p)
		}
	}
	if len(loaded) == 0 {
		return nil, cmp.Or(errors.Join(problems...), errors.New("found no package of a Go module: rewrites need Go files and a go.mod"))
	}
	return loaded, nil
}

// exportData imports packages from the compiler's own output.
func exportData(fset *token.FileSet, roots []*packages.Package) types.Importer {
	files := map[string]string{}
	packages.Visit(roots, nil, func(p *packages.Package) { files[p.PkgPath] = p.ExportFile })
	return importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[path])
	})
}

func read(l *packages.Package, fset *token.FileSet, imports types.Importer) (*Package, error) {
	const assumedVersion = "1.16" // what the go command makes of a go.mod that names none
	p := &Package{
		Dir: l.Dir, Fset: fset, Sizes: l.TypesSizes,
		path: l.PkgPath, goVersion: "go" + cmp.Or(l.Module.GoVersion, assumedVersion), importer: imports,
	}
	entries, err := os.ReadDir(l.Dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if err := p.readFile(entry, l.GoFiles); err != nil {
			return nil, err
		}
	}
	return p, p.check()
}

func (p *Package) check() (err error) {
	p.Info = &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes:     map[ast.Node]*types.Scope{},
	}
	var syntax []*ast.File
	for _, f := range p.Files {
		syntax = append(syntax, f.Syntax)
	}
	config := types.Config{GoVersion: p.goVersion, Importer: p.importer, Sizes: p.Sizes}
	p.Types, err = config.Check(p.path, p.Fset, syntax, p.Info)
	return err
}

// GoVersion returns the oldest Go that must compile f, such as "go1.21".
func (p *Package) GoVersion(f *File) string {
	// The type checker's own figure will not do: it raises any build constraint to go1.21.
	return cmp.Or(f.Syntax.GoVersion, p.goVersion)
}

// FileAt returns the file that holds pos, or nil if the package has none.
func (p *Package) FileAt(pos token.Pos) *File {
	for _, f := range p.Files {
		if f.Syntax.FileStart <= pos && pos <= f.Syntax.FileEnd {
			return f
		}
	}
	return nil
}

// Mentions reports whether name occurs in any Go file of the package's folder,
// tests and other platforms' files included.
func (p *Package) Mentions(name string) bool {
	return slices.ContainsFunc(slices.Concat(p.Files, p.unseen), func(f *File) bool {
		return slices.Contains(Words(f.text), name)
	})
}
