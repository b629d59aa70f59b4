// Package hot finds out on which lines a project's Go benchmarks spend their time.
// It runs the project's code, so it belongs inside the sandbox.
package hot

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Benchmark is something to profile.
type Benchmark struct {
	Name    string
	Dir     string // its package's folder, from the project's
	Pattern string // for -test.bench
}

// Discover lists the benchmark functions of the packages under root.
func Discover(ctx context.Context, root string) ([]Benchmark, error) {
	out, err := run(ctx, root, "go", "list", "-e", "-json=Dir,TestGoFiles,XTestGoFiles", "./...")
	if err != nil {
		return nil, fmt.Errorf("rewrites need a Go module: %w", err)
	}
	var found []Benchmark
	for listing := json.NewDecoder(bytes.NewReader(out)); listing.More(); {
		var pkg struct {
			Dir                       string
			TestGoFiles, XTestGoFiles []string
		}
		if err := listing.Decode(&pkg); err != nil {
			return nil, err
		}
		for _, file := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
			benchmarks, err := declaredIn(root, filepath.Join(pkg.Dir, file))
			if err != nil {
				return nil, err
			}
			found = append(found, benchmarks...)
		}
	}
	return found, nil
}

func declaredIn(root, path string) ([]Benchmark, error) {
	dir, err := filepath.Rel(root, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var found []Benchmark
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && strings.HasPrefix(fn.Name.Name, "Benchmark") {
			found = append(found, Benchmark{Name: fn.Name.Name, Dir: dir, Pattern: "^" + fn.Name.Name + "$"})
		}
	}
	return found, nil
}

// run returns a command's standard output, or an error with all that it printed.
func run(ctx context.Context, dir, name string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", filepath.Base(name), err, out, &stderr)
	}
	return out, nil
}
