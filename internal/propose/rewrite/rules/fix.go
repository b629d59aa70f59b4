package rules

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"pawl/internal/propose/rewrite/source"
)

// A fix is one rewrite, made whole or not at all.
type fix struct {
	edits []source.Edit
	decls []string   // new package-level declarations
	slow  []ast.Node // the code whose time it cuts
	// in is set by a fix that prepares another function of the same file, for the next round's sake.
	in *ast.FuncDecl
}

func replace(n ast.Node, format string, args ...any) source.Edit {
	return source.Edit{Pos: n.Pos(), End: n.End(), Text: fmt.Sprintf(format, args...)}
}

func insert(pos token.Pos, format string, args ...any) source.Edit {
	return source.Edit{Pos: pos, End: pos, Text: fmt.Sprintf(format, args...)}
}

// swap is the fix that replaces one slow node.
func swap(n ast.Node, format string, args ...any) fix {
	return fix{edits: []source.Edit{replace(n, format, args...)}, slow: []ast.Node{n}}
}

// each makes a finder of a function that looks at one node.
func each[T ast.Node](try func(*function, T) (fix, bool)) func(*function) []fix {
	return func(f *function) []fix {
		var fixes []fix
		for n := range all[T](f.decl.Body) {
			if x, ok := try(f, n); ok {
				fixes = append(fixes, x)
			}
		}
		return fixes
	}
}

// together makes one finder of several.
func together(finders ...func(*function) []fix) func(*function) []fix {
	return func(f *function) []fix {
		var fixes []fix
		for _, find := range finders {
			fixes = append(fixes, find(f)...)
		}
		return fixes
	}
}

// fixes returns a rule's fixes that are fit to make and do not overlap.
func (f *function) fixes(r *Rule) []fix {
	f.coined = map[string]bool{}
	var fit []fix
	for _, x := range r.find(f) {
		if f.keepsComments(x) && f.namesResolve(x) && f.portable(x) && !slices.ContainsFunc(fit, x.overlaps) {
			fit = append(fit, x)
		}
	}
	return fit
}

func (x fix) overlaps(y fix) bool {
	for _, a := range x.edits {
		for _, b := range y.edits {
			if a.Pos < b.End && b.Pos < a.End {
				return true
			}
		}
	}
	return false
}

// code returns all the text that the fix adds.
func (x fix) code() string {
	pieces := slices.Clone(x.decls)
	for _, e := range x.edits {
		pieces = append(pieces, e.Text)
	}
	return strings.Join(pieces, "\n")
}

func (f *function) keepsComments(x fix) bool {
	for _, group := range f.file.Syntax.Comments {
		for _, c := range group.List {
			covers := func(e source.Edit) bool { return e.Pos <= c.Pos() && c.Pos() < e.End }
			if slices.ContainsFunc(x.edits, covers) && !strings.Contains(x.code(), c.Text) {
				return false
			}
		}
	}
	return true
}

// predeclared lists the built-in names that rules write.
var predeclared = []string{"append", "byte", "cap", "false", "int", "int64", "len", "make", "nil", "rune", "string", "true", "uint64"}

// namesResolve reports whether the built-in and package names in the new code mean what rules take them to.
func (f *function) namesResolve(x fix) bool {
	for _, word := range source.Words(x.code()) {
		for _, e := range x.edits {
			switch obj := f.lookup(word, e.Pos); {
			case slices.Contains(predeclared, word) && obj != types.Universe.Lookup(word):
				return false
			case source.ImportPath(word) != "" && !f.importable(source.ImportPath(word), obj):
				return false
			}
		}
	}
	return true
}

// importable reports whether a standard package's name, which now means obj, can mean that package.
func (f *function) importable(path string, obj types.Object) bool {
	if name, ok := obj.(*types.PkgName); ok {
		return name.Imported().Path() == path
	}
	renamed := func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"`+path+`"` }
	return obj == nil && !slices.ContainsFunc(f.file.Syntax.Imports, renamed)
}

// portable reports whether the slow code uses nothing whose type or value may differ on another platform.
func (f *function) portable(x fix) bool {
	for _, n := range x.slow {
		for id := range all[*ast.Ident](n) {
			if obj := f.Info.Uses[id]; obj != nil && f.variesByPlatform(obj) {
				return false
			}
		}
	}
	return true
}

func (f *function) variesByPlatform(obj types.Object) bool {
	if file := f.FileAt(obj.Pos()); file != nil {
		return file != f.file && file.Constrained
	}
	return obj.Pkg() != nil && (obj.Pkg().Path() == "syscall" || strings.HasPrefix(obj.Pkg().Path(), "golang.org/x/sys/"))
}

func (f *function) lines(fixes []fix) []int {
	var lines []int
	for _, x := range fixes {
		for _, n := range x.slow {
			for line := f.Fset.Position(n.Pos()).Line; line <= f.Fset.Position(n.End()).Line; line++ {
				lines = append(lines, line)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// merge makes one patch of a function's fixes, or of the first that must come before them.
func merge(decl *ast.FuncDecl, fixes []fix) source.Patch {
	if i := slices.IndexFunc(fixes, func(x fix) bool { return x.in != nil }); i >= 0 {
		decl, fixes = fixes[i].in, fixes[i:i+1]
	}
	patch := source.Patch{Func: decl}
	for _, x := range fixes {
		patch.Edits = append(patch.Edits, x.edits...)
		for _, d := range x.decls {
			if !slices.Contains(patch.Decls, d) {
				patch.Decls = append(patch.Decls, d)
			}
		}
		for _, word := range source.Words(x.code()) {
			if path := source.ImportPath(word); path != "" {
				patch.Imports = append(patch.Imports, path)
			}
		}
	}
	return patch
}
