package source_test

import (
	"go/ast"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/propose/rewrite/source"
)

func load(t *testing.T, files map[string]string) *source.Package {
	t.Helper()
	root := t.TempDir()
	files["go.mod"] = "module example\ngo 1.24\n"
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	packages, err := source.Load(t.Context(), root, ".")
	if err != nil {
		t.Fatal(err)
	}
	return packages[0]
}

// returning is the patch that makes the last function of the first file return code.
func returning(p *source.Package, code string, imports ...string) source.Patch {
	decls := p.Files[0].Syntax.Decls
	fn := decls[len(decls)-1].(*ast.FuncDecl)
	result := fn.Body.List[0].(*ast.ReturnStmt).Results[0]
	return source.Patch{Func: fn, Edits: []source.Edit{{Pos: result.Pos(), End: result.End(), Text: code}}, Imports: imports}
}

func TestPatchTouchesOnlyTheFunctionAndTheImports(t *testing.T) {
	const rest = "\nvar  untidy=1\n\n// f has\n//     an old comment.\nfunc f(n int) string {\n\treturn "
	for name, c := range map[string]struct{ imports, result, want, ending string }{
		"first import": {"", `""`, "\nimport \"strconv\"\n", "\n"},
		"swap":         {"\nimport \"fmt\"\n", "fmt.Sprint(n)", "\nimport \"strconv\"\n", "\n"},
		"crlf":         {"\nimport \"fmt\"\n", "fmt.Sprint(n)", "\nimport \"strconv\"\n", "\r\n"},
		"comments": {
			"\nimport (\n\t_ \"embed\" // why\n\t\"fmt\"\n)\n", "fmt.Sprint(n)",
			"\nimport (\n\t_ \"embed\" // why\n\t\"strconv\"\n)\n", "\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := func(imports, result string) string {
				return strings.ReplaceAll("package p\n"+imports+rest+result+"\n}\n", "\n", c.ending)
			}
			p := load(t, map[string]string{"p.go": file(c.imports, c.result)})
			p, err := p.Apply(returning(p, "strconv.Itoa( n )", "strconv"))
			if err != nil {
				t.Fatal(err)
			}
			if got, want := string(p.Files[0].Content()), file(c.want, "strconv.Itoa(n)"); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestPatchThatDoesNotCompileIsRefused(t *testing.T) {
	p := load(t, map[string]string{"p.go": "package p\nfunc f() string { return \"\" }\n"})
	if _, err := p.Apply(returning(p, "1")); err == nil {
		t.Error("an int was returned as a string")
	}
}

func TestMentionsSeesFilesOutsideTheBuild(t *testing.T) {
	p := load(t, map[string]string{
		"p.go": "package p // remark\n", "p_test.go": "package p\nvar tested int\n", "p_plan9.go": "package p\nvar foreign int\n",
	})
	for name, want := range map[string]bool{"tested": true, "foreign": true, "remark": false} {
		if got := p.Mentions(name); got != want {
			t.Errorf("Mentions(%q) = %v", name, got)
		}
	}
}
