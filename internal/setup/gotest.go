package setup

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"pawl/internal/sandbox"
)

const (
	// Old code fails the checks of a newer vet, which says nothing about a candidate.
	goTest = "go test -vet=off"

	// A panic hides the tests after it, so finding every failure can take several rounds.
	maxRounds       = 8
	cheapSuite      = 20 * time.Second // worth running twice, to catch flaky tests
	maxSubtestSkips = 10
)

// testArguments gives the arguments of each `go test` that it takes to run
// every sound test. A package with tests to skip runs apart, since -skip would
// hit their namesakes elsewhere.
func testArguments(packages []*goPackage) [][]string {
	var whole []string
	var commands [][]string
	for _, p := range packages {
		switch {
		case p.broken:
		case len(p.skip) == 0:
			whole = append(whole, p.dir)
		default:
			var patterns []string
			for _, test := range p.skip {
				patterns = append(patterns, exactly(test))
			}
			commands = append(commands, []string{"-skip", strings.Join(patterns, "|"), p.dir})
		}
	}
	switch len(whole) {
	case 0:
		return commands
	case len(packages):
		return [][]string{{"./..."}}
	}
	return append([][]string{whole}, commands...)
}

// exactly gives the pattern for one test or benchmark, which package testing matches level by level.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// vetTests runs the tests until all that are not left out pass.
func (s *survey) vetTests(ctx context.Context, packages []*goPackage) error {
	s.progress("Running the tests")
	for round, pending := 1, packages; len(pending) > 0; round++ {
		failed, took, err := s.testRound(ctx, pending, round == maxRounds)
		if err != nil {
			return err
		}
		if pending = failed; round == 1 && took < cheapSuite {
			pending = packages
		}
	}
	for _, p := range packages {
		if len(p.skip) > 0 && !p.broken {
			s.note("These tests of %s fail already, always or at times, and are left out: %s.", p.importPath, brief(p.skip))
		}
	}
	return nil
}

// testRound tests the pending packages, and returns those that have new tests to skip.
func (s *survey) testRound(ctx context.Context, pending []*goPackage, last bool) (failed []*goPackage, took time.Duration, err error) {
	for _, arguments := range testArguments(pending) {
		result, err := s.Shell(ctx, goTest+` -json -count=1 -timeout=2m "$@"`, arguments...)
		if err != nil {
			return nil, 0, err
		}
		took += result.Wall
		reports := readReports(result.Stdout)
		for _, p := range pending {
			covered := slices.Contains(arguments, p.dir) || arguments[0] == "./..."
			if covered && s.takeReport(p, reports[p.importPath], result, last) {
				failed = append(failed, p)
			}
		}
	}
	return failed, took, nil
}

// takeReport leaves out what failed in p, and says whether p is worth another round.
func (s *survey) takeReport(p *goPackage, r *report, result sandbox.Result, last bool) bool {
	var cause string
	switch culprits := r.culprits(); {
	case r == nil:
		cause = explain(result)
	case r.passed:
		return false
	case len(culprits) == 0:
		cause = strings.TrimSuffix(firstLine(r.output.String())+"; "+result.Hint, "; ")
	case last:
		cause = "more of them fail on every run"
	default:
		p.skip = append(p.skip, culprits...)
		return true
	}
	p.broken = true
	s.note("The tests of %s cannot run (%s), so that package is left out and its files are frozen.", p.importPath, cause)
	return false
}

// A report is what `go test -json` said of one package.
type report struct {
	passed bool
	tests  map[string]string // each test's last action
	output strings.Builder   // from the compiler, and from outside any test
}

// An event is a line of `go test -json`; see `go doc test2json` and `go help buildjson`.
type event struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

func readReports(output []byte) map[string]*report {
	reports := map[string]*report{}
	compilerSaid := map[string]string{}
	for line := range bytes.Lines(output) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if e.Action == "build-output" && len(compilerSaid[e.ImportPath]) < 1<<10 {
			compilerSaid[e.ImportPath] += e.Output
		}
		if reports[e.Package] == nil {
			reports[e.Package] = &report{tests: map[string]string{}}
		}
		reports[e.Package].add(e, compilerSaid[e.FailedBuild])
	}
	return reports
}

func (r *report) add(e event, compilerSaid string) {
	switch {
	case e.Test != "":
		if slices.Contains([]string{"run", "pause", "cont", "pass", "fail", "skip"}, e.Action) {
			r.tests[e.Test] = e.Action
		}
	case e.Action == "pass" || e.Action == "skip":
		r.passed = true
	case e.FailedBuild != "":
		r.output.Reset()
		r.output.WriteString(compilerSaid)
	default:
		r.output.WriteString(e.Output)
	}
}

// culprits names the tests that failed, or else those that were running when
// the process hung or died. A parent is not blamed for a few of its subtests.
func (r *report) culprits() []string {
	if r == nil {
		return nil
	}
	names := r.lastDid("fail")
	if len(names) == 0 {
		names = r.lastDid("run", "cont")
	}
	parents := map[string]bool{}
	for _, name := range names {
		for i, c := range name {
			if c == '/' {
				parents[name[:i]] = true
			}
		}
	}
	leaves := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return parents[name] })
	if len(leaves) <= maxSubtestSkips {
		return leaves
	}
	for i := range names {
		names[i], _, _ = strings.Cut(names[i], "/")
	}
	return slices.Compact(names)
}

func (r *report) lastDid(actions ...string) []string {
	names := slices.Sorted(maps.Keys(r.tests))
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(actions, r.tests[name]) })
}
