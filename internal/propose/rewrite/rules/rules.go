// Package rules finds and makes typed rewrites that speed Go code up without
// changing what it does. A rule that cannot show this does not fire.
//
// Each rule is a file with one finder, which returns fixes for one function.
// What all fixes must respect (comments, shadowed names, other platforms, the
// type checker) is enforced once, in fix.go and Apply.
package rules

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"pawl/internal/propose/rewrite/source"
)

// A Rule is one kind of rewrite.
type Rule struct {
	Name  string
	Title string  // the start of a commit's subject
	Why   string  // why it is faster, and why it is safe
	Saves float64 // roughly what fraction of the time on its lines it saves

	find func(*function) []fix
}

// All lists the rules in the order in which they are best applied.
var All = []*Rule{
	&hoistRule, &tableRule, &formatRule, &builderRule, &growRule, &bufferRule, &writeRule, &convertRule, &runesRule,
	&splitRule, &cloneRule, &preallocRule, &scratchRule, &invariantRule, &scanRule, &charsetRule, &sortRule, &rangeCopyRule,
	&decodeRule,
}

// Named returns the rule of that name, or nil.
func Named(name string) *Rule {
	if i := slices.IndexFunc(All, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// A Site is a function in which a rule fires.
type Site struct {
	Rule  *Rule
	Func  string // such as "Parse" or "lexer.next"
	File  *source.File
	Lines []int // those whose time the rewrite cuts
}

// Find returns the sites in p.
func Find(p *source.Package) []Site {
	var sites []Site
	for name, decl := range functions(p) {
		f := newFunction(p, decl)
		for _, rule := range All {
			if fixes := f.fixes(rule); len(fixes) > 0 {
				sites = append(sites, Site{Rule: rule, Func: name, File: f.file, Lines: f.lines(fixes)})
			}
		}
	}
	return sites
}

// Apply rewrites the named function. It returns p itself if the rule does not
// fire there, and an error if the result would not compile.
func (r *Rule) Apply(p *source.Package, name string) (*source.Package, error) {
	const rounds = 4 // fixes that overlap wait for the next round
	for range rounds {
		patch := r.patch(p, name)
		if len(patch.Edits) == 0 {
			break
		}
		var err error
		if p, err = p.Apply(patch); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (r *Rule) patch(p *source.Package, name string) source.Patch {
	for candidate, decl := range functions(p) {
		if candidate == name {
			return merge(decl, newFunction(p, decl).fixes(r))
		}
	}
	return source.Patch{}
}

// functions yields by name the functions that may be rewritten.
func functions(p *source.Package) iter.Seq2[string, *ast.FuncDecl] {
	return func(yield func(string, *ast.FuncDecl) bool) {
		for _, file := range p.Files {
			for _, d := range file.Syntax.Decls {
				decl, ok := d.(*ast.FuncDecl)
				if !ok || file.Frozen || decl.Body == nil || decl.Name.Name == "init" || decl.Name.Name == "_" {
					continue
				}
				if !yield(funcName(p.Info.Defs[decl.Name].(*types.Func)), decl) {
					return
				}
			}
		}
	}
}

func funcName(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		if named, ok := pointee(recv.Type()).(*types.Named); ok {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return fn.Name()
}
