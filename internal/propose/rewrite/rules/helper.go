package rules

import (
	"go/token"
	"slices"
	"strings"

	"pawl/internal/propose/rewrite/source"
)

// A helper is a small function that rules add to a package, once.
type helper struct{ name, code string }

// need returns what must be declared for the code at pos to call h, and whether it then can.
func (f *function) need(h helper, pos token.Pos) (decls []string, ok bool) {
	if !f.Mentions(h.name) {
		return []string{h.code}, !f.file.Constrained // files of other builds may come to call it
	}
	declares := func(file *source.File) bool {
		return !file.Constrained && strings.Contains(file.Text(file.Syntax.FileStart, file.Syntax.FileEnd), h.code)
	}
	return nil, slices.ContainsFunc(f.Files, declares) && f.unshadowed(h.name, pos)
}
