package rewrite

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pawl/internal/config"
	"pawl/internal/propose/rewrite/hot"
	"pawl/internal/propose/rewrite/rules"
	"pawl/internal/propose/rewrite/source"
)

type surveyRequest struct {
	Metrics []config.Metric
	Budget  time.Duration // for profiling
}

// A survey lists a version's sites.
type survey struct {
	Sites    []site
	Profiled bool // false if the project has no benchmarks
}

func (w worker) survey(ctx context.Context, req surveyRequest) (survey, error) {
	declared, err := hot.Discover(ctx, w.root)
	if err != nil {
		return survey{}, err
	}
	profiles, err := hot.Profiles(ctx, w.root, benchmarksOf(req.Metrics, declared), req.Budget)
	if err != nil {
		return survey{}, err
	}
	packages, err := source.Load(ctx, w.root, patternsOf(profiles)...)
	if err != nil {
		return survey{}, err
	}
	found := survey{Profiled: len(profiles) > 0}
	for _, p := range packages {
		for _, s := range rules.Find(p) {
			found.Sites = append(found.Sites, site{
				siteID: siteID{Rule: s.Rule.Name, Dir: w.relative(p.Dir), Func: s.Func},
				File:   w.relative(s.File.Path),
				Gains:  gains(s, profiles),
			})
		}
	}
	return found, nil
}

// benchmarksOf returns the benchmarks behind the metrics, under the metrics'
// names. If it can place no metric, it returns all that are declared.
func benchmarksOf(metrics []config.Metric, declared []hot.Benchmark) []hot.Benchmark {
	var chosen []hot.Benchmark
	for _, m := range metrics {
		if b, ok := benchmarkOf(m, declared); ok {
			chosen = append(chosen, b)
		}
	}
	if len(chosen) == 0 {
		return declared
	}
	return chosen
}

func benchmarkOf(m config.Metric, declared []hot.Benchmark) (hot.Benchmark, bool) {
	const prefix = "Benchmark"
	for _, b := range declared {
		if len(m.Args) >= 2 && filepath.Clean(m.Args[0]) == b.Dir && strings.Contains(m.Args[1], prefix) {
			return hot.Benchmark{Name: m.Name, Dir: b.Dir, Pattern: m.Args[1]}, true
		}
		for _, name := range []string{m.From, m.Name} {
			// A reading may go on to name a sub-benchmark or a unit.
			if end := strings.IndexAny(name, "/-: "); end >= 0 {
				name = name[:end]
			}
			if len(m.Args) == 0 && prefix+strings.TrimPrefix(name, prefix) == b.Name {
				return hot.Benchmark{Name: m.Name, Dir: b.Dir, Pattern: b.Pattern}, true
			}
		}
	}
	return hot.Benchmark{}, false
}

// patternsOf names the packages that the profiles show, or all if there are no profiles.
func patternsOf(profiles map[string]hot.Profile) []string {
	dirs := map[string]bool{}
	for _, profile := range profiles {
		for line := range profile {
			dirs[filepath.Dir(line.File)] = true
		}
	}
	if len(dirs) == 0 {
		return []string{"./..."}
	}
	return slices.Sorted(maps.Keys(dirs))
}

func gains(s rules.Site, profiles map[string]hot.Profile) map[string]float64 {
	byName := map[string]float64{}
	for name, profile := range profiles {
		for _, number := range s.Lines {
			if share := profile[hot.Line{File: s.File.Path, Number: number}]; share > 0 {
				byName[name] += share * s.Rule.Saves
			}
		}
	}
	return byName
}

// relative returns a path under the project's folder as proposers spell it.
func (w worker) relative(path string) string {
	if path == w.root {
		return "."
	}
	return filepath.ToSlash(strings.TrimPrefix(path, w.root+string(filepath.Separator)))
}
