package setup

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A guess is what a project's files suggest for its configuration.
type guess struct {
	Editable []string
	Build    string
	Check    []string
	Measure  string
	Rewrite  bool // the built-in rewrites know its language
}

// manifests mark a folder as a project of another language than Go.
var manifests = []string{"Cargo.toml", "package.json", "pyproject.toml", "setup.py"}

// guess takes each setting from the first kind of project that suggests one.
func (s *survey) guess() (guess, error) {
	var merged guess
	for _, detect := range []func() (guess, error){s.guessCargo, s.guessNode, s.guessPython, s.guessMake} {
		g, err := detect()
		if err != nil {
			return guess{}, err
		}
		merged.Build, merged.Measure = cmp.Or(merged.Build, g.Build), cmp.Or(merged.Measure, g.Measure)
		if merged.Editable == nil {
			merged.Editable = g.Editable
		}
		if merged.Check == nil {
			merged.Check = g.Check
		}
	}
	return merged, nil
}

func (s *survey) hasMatch(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(s.Files, pattern.MatchString)
}

// sources lists globs for the files with these extensions, less whatever judges or builds them.
func (s *survey) sources(extensions ...string) []string {
	var globs []string
	for _, extension := range extensions {
		if slices.ContainsFunc(s.Files, func(file string) bool { return path.Ext(file) == extension }) {
			globs = append(globs, "**/*"+extension)
		}
	}
	if globs == nil {
		return nil
	}
	for _, file := range s.Files {
		parts := strings.Split(file, "/")
		i := slices.IndexFunc(parts, judgeName.MatchString)
		if i < 0 || !slices.Contains(extensions, path.Ext(file)) {
			continue
		}
		glob := "!" + globEscapes.Replace(strings.Join(parts[:i+1], "/"))
		if m := judgeAffix.FindStringSubmatch(parts[i]); m != nil && i == len(parts)-1 {
			glob = "!" + m[1] + "*" + m[2]
		}
		if !slices.Contains(globs, glob) {
			globs = append(globs, glob)
		}
	}
	return globs
}

var (
	judgeAffix = regexp.MustCompile(`^(test_|bench_)|([._](?:test|spec|bench)\.\w+)$`)
	judgeName  = regexp.MustCompile(`^(tests?|__tests__|spec|conftest|bench(es|marks?)?|setup|build|vendor)(\.\w+)?$|` + judgeAffix.String())

	cargoBenchmark  = regexp.MustCompile(`(^|/)benches/.*\.rs$`)
	pythonTest      = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	pythonBenchmark = regexp.MustCompile(`^bench(mark)?\.py$`)
	makeTarget      = regexp.MustCompile(`(?m)^(\w[\w.-]*)[ \t]*:(?:[^=]|$)`)
)

func (s *survey) guessCargo() (guess, error) {
	if !s.has("Cargo.toml") {
		return guess{}, nil
	}
	s.note("Found a Cargo project. Tests inside an editable file are editable too; those in tests/ are frozen.")
	g := guess{Editable: s.sources(".rs"), Build: "cargo build --offline --release", Check: []string{"cargo test --offline"}}
	if s.hasMatch(cargoBenchmark) {
		g.Build, g.Measure = "cargo bench --offline --no-run", "cargo bench --offline"
	}
	return g, nil
}

func (s *survey) guessNode() (guess, error) {
	if !s.has("package.json") {
		return guess{}, nil
	}
	data, err := s.Read("package.json")
	if err != nil {
		return guess{}, err
	}
	s.note("Found an npm package.")
	var manifest struct{ Scripts map[string]string }
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &manifest); err != nil {
		s.note("The scripts of package.json cannot be read: %v.", err)
	}
	g := fromTargets("npm run --silent ", func(name string) bool {
		script := manifest.Scripts[name]
		return script != "" && !strings.Contains(script, "no test specified") // what `npm init` writes
	})
	g.Editable = s.sources(".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx")
	return g, nil
}

func (s *survey) guessPython() (guess, error) {
	g := guess{Editable: s.sources(".py")}
	if g.Editable == nil {
		return g, nil
	}
	s.note("Found Python code.")
	if s.hasMatch(pythonTest) {
		g.Check = []string{"python3 -m pytest -q"}
	}
	if i := slices.IndexFunc(s.Files, pythonBenchmark.MatchString); i >= 0 {
		g.Measure = "python3 " + s.Files[i]
	}
	return g, nil
}

func (s *survey) guessMake() (guess, error) {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	i := slices.IndexFunc(names, s.has)
	if i < 0 {
		return guess{}, nil
	}
	data, err := s.Read(names[i])
	if err != nil {
		return guess{}, err
	}
	s.note("Found a Makefile.")
	targets := map[string]bool{}
	for _, m := range makeTarget.FindAllSubmatch(data, -1) {
		targets[string(m[1])] = true
	}
	g := fromTargets("make -s ", func(name string) bool { return targets[name] })
	g.Editable = s.sources(".c", ".h", ".cc", ".cpp", ".hpp", ".cu")
	return g, nil
}

// fromTargets picks commands by the customary names of a build tool's targets.
func fromTargets(run string, has func(target string) bool) guess {
	first := func(names ...string) string {
		if i := slices.IndexFunc(names, has); i >= 0 {
			return run + names[i]
		}
		return ""
	}
	g := guess{Build: first("build", "all"), Measure: first("bench", "benchmark", "perf")}
	if check := first("test", "check"); check != "" {
		g.Check = []string{check}
	}
	return g
}
