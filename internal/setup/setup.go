// Package setup drafts a pawl.toml for a project. A Go module with benchmarks
// gets one that is ready to run; any other project gets a commented start.
package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/sandbox"
)

// A Shell runs a command with args as its "$@", in the project's folder of a
// fresh copy of the committed files. Only Go's build cache outlasts a call.
type Shell func(ctx context.Context, command string, args ...string) (sandbox.Result, error)

// A Project is what Configure may look at and run.
type Project struct {
	Files    []string // committed, slash-separated from the project's folder
	Read     func(path string) ([]byte, error)
	Shell    Shell
	Progress func(string) // may be nil
}

// A Draft is a proposed pawl.toml.
type Draft struct {
	TOML  []byte
	Notes []string // for the user: what was found, what was left out and why
	Ready bool     // false if a person must fill something in
}

// Configure drafts a configuration. A project that does not build or has
// nothing to measure gives a draft that is not ready, not an error.
func Configure(ctx context.Context, project Project) (Draft, error) {
	s := &survey{Project: project}
	if s.isGo() {
		return s.configureGo(ctx)
	}
	g, err := s.guess()
	if err != nil {
		return Draft{}, err
	}
	return s.unfinished(g)
}

// A survey is one look at a project, and the notes taken on the way.
type survey struct {
	Project
	notes []string
}

func (s *survey) has(file string) bool { return slices.Contains(s.Files, file) }

func (s *survey) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *survey) progress(message string) {
	if s.Progress != nil {
		s.Progress(message)
	}
}

// brief lists names for a note, without flooding it.
func brief(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// firstLine picks the line of a tool's output that says what went wrong.
func firstLine(output string) string {
	for line := range strings.Lines(strings.ReplaceAll(output, ":\n", ": ")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "go: downloading") {
			return fmt.Sprintf("%.200s", line)
		}
	}
	return "no output"
}

// explain says in a line why a command failed.
func explain(r sandbox.Result) string {
	cause := firstLine(string(r.Stderr))
	if r.End != sandbox.Exited {
		cause = "ended by " + strings.ReplaceAll(string(r.End), "_", " ")
	}
	if r.Hint != "" {
		cause += "; " + r.Hint
	}
	return cause
}
