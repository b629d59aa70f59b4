package setup

import (
	"bytes"
	"embed"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"string": tomlString, "list": tomlList}).
	ParseFS(templateFiles, "*.tmpl"))

// A goMetric is one [[metric]] of a Go project.
type goMetric struct {
	Name, From string
	Args       []string
	Per        int
	Printed    string // why it is not CPU time
}

// finished drafts the configuration of a Go project with benchmarks.
func (s *survey) finished(g guess, metrics []goMetric) (Draft, error) {
	var names []string
	for _, m := range metrics {
		names = append(names, m.Name)
		if m.Printed != "" {
			s.note("%s is measured by the ns/op that it prints, not by CPU time: %s.", m.Name, m.Printed)
		}
	}
	s.notes = append([]string{"Benchmarks to speed up: " + brief(names) + "."}, s.notes...)
	g.Measure = measureCommand
	text, err := render("go.toml.tmpl", map[string]any{"Guess": g, "Metrics": metrics})
	return Draft{TOML: text, Notes: s.notes, Ready: true}, err
}

// unfinished drafts a configuration for a person to complete.
func (s *survey) unfinished(g guess) (Draft, error) {
	var missing []string
	if g.Editable == nil {
		missing = append(missing, "editable")
	}
	if g.Measure == "" {
		missing = append(missing, "judge.measure and its [[metric]]")
	}
	if !g.Rewrite {
		missing = append(missing, "a source of edits ([[param]] or propose.command)")
	}
	if g.Check == nil {
		s.note("No tests were found to check with. Without judge.check, a change that breaks the program can be kept.")
	}
	s.note("Still to fill in: %s.", strings.Join(missing, "; "))
	text, err := render("other.toml.tmpl", g)
	return Draft{TOML: text, Notes: s.notes}, err
}

func render(name string, data any) ([]byte, error) {
	var text bytes.Buffer
	err := templates.ExecuteTemplate(&text, name, data)
	return text.Bytes(), err
}

// tomlString prefers the quotes that need no escapes.
func tomlString(s string) string {
	if strings.ContainsAny(s, `"\`) && !strings.Contains(s, "'") {
		return "'" + s + "'"
	}
	return strconv.Quote(s)
}

func tomlList(items []string) string {
	var quoted []string
	for _, item := range items {
		quoted = append(quoted, tomlString(item))
	}
	if line := strings.Join(quoted, ", "); len(line) <= 90 {
		return "[" + line + "]"
	}
	return "[\n  " + strings.Join(quoted, ",\n  ") + ",\n]"
}

var shellWord = regexp.MustCompile(`^[\w./-]+$`)

// shellJoin writes words so that sh reads them back unchanged.
func shellJoin(words []string) string {
	var quoted []string
	for _, word := range words {
		if !shellWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}
