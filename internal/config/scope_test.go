package config

import (
	"strings"
	"testing"
)

func TestCanEdit(t *testing.T) {
	for _, c := range []struct{ lists, editable, frozen string }{
		{`editable = "src"`, "src src/a src/b/c", "src2/a x/src/a"},
		{`editable = "./src/"`, "src/a src/b/c", "a"},
		{`editable = "."`, "a b/c .env sub/pawl.toml", "pawl.toml ./pawl.toml ../a a/../../b /a"},
		{`editable = "*.go"`, "a.go", "b/a.go a.go/x"},
		{`editable = "src/*"`, "src/a", "src/b/c"},
		{`editable = ["!*_test.go", "**/*.go", "!vendor"]`, "a.go b/vendor/a.go", "a_test.go b/a_test.go vendor/x/a.go"},
		{`editable = 'app/\[id\]'`, "app/[id]/page.js", "app/i/page.js"},
		{"editable = '**'\nhidden = ['*.key', 'answers']", "a x/answers/a", "a.key x/y/a.key a.key/z answers answers/a/b"},
		{"editable = '**'\nhidden = ['./*.key', '**/gold', 'data/*']", "x/a.key", "a.key gold/a x/gold/a data/x/y"},
		{"editable = '**'\nheld_out = 'unseen/'", "a", "unseen/a"},
	} {
		config := mustParse(t, strings.Replace(with("[judge]", "audit = 'a'"), `editable = ["src"]`, c.lists, 1))
		for want, paths := range map[bool]string{true: c.editable, false: c.frozen} {
			for path := range strings.FieldsSeq(paths) {
				if config.CanEdit(path) != want {
					t.Errorf("%s: CanEdit(%q) should be %v", c.lists, path, want)
				}
			}
		}
	}
}
