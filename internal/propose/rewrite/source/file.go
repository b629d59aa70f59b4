package source

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A File is one parsed source file.
type File struct {
	Path   string // absolute
	Syntax *ast.File
	// Constrained says that its name or a build line keeps it out of some builds.
	Constrained bool
	// Frozen says that it is generated or a link, and so not for editing.
	Frozen bool

	text string // with LF line endings
	crlf bool
}

// readFile adds a folder's entry to the package, if it is a Go file.
func (p *Package) readFile(entry fs.DirEntry, compiled []string) error {
	if entry.IsDir() || filepath.Ext(entry.Name()) != ".go" {
		return nil
	}
	f := &File{Path: filepath.Join(p.Dir, entry.Name())}
	content, err := os.ReadFile(f.Path)
	if err != nil {
		return err
	}
	f.text = string(content)
	if !slices.Contains(compiled, f.Path) {
		p.unseen = append(p.unseen, f)
		return nil
	}
	if f.crlf = strings.Count(f.text, "\r\n") == strings.Count(f.text, "\n"); f.crlf {
		f.text = strings.ReplaceAll(f.text, "\r\n", "\n")
	}
	if err := f.parse(p.Fset); err != nil {
		return err
	}
	nowhere := build.Context{GOOS: "none", GOARCH: "none"}
	everywhere, err := nowhere.MatchFile(p.Dir, entry.Name())
	f.Constrained = !everywhere || hasBuildLine(f.Syntax)
	f.Frozen = ast.IsGenerated(f.Syntax) || !entry.Type().IsRegular()
	p.Files = append(p.Files, f)
	return err
}

func (f *File) parse(fset *token.FileSet) (err error) {
	f.Syntax, err = parser.ParseFile(fset, f.Path, f.text, parser.ParseComments|parser.SkipObjectResolution)
	return err
}

func hasBuildLine(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if c.Pos() < file.Package && (constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text)) {
				return true
			}
		}
	}
	return false
}

// Content returns the file as it is stored, with its own line endings.
func (f *File) Content() []byte {
	if f.crlf {
		return []byte(strings.ReplaceAll(f.text, "\n", "\r\n"))
	}
	return []byte(f.text)
}

// Text returns the source between two positions.
func (f *File) Text(pos, end token.Pos) string { return f.text[f.offset(pos):f.offset(end)] }

func (f *File) offset(pos token.Pos) int { return int(pos - f.Syntax.FileStart) }

// Words returns the identifiers in a piece of Go, less those that follow a dot.
func Words(code string) []string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var words []string
	for previous := token.ILLEGAL; previous != token.EOF; {
		_, tok, literal := s.Scan()
		if tok == token.IDENT && previous != token.PERIOD {
			words = append(words, literal)
		}
		previous = tok
	}
	return words
}
