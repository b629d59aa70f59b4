// Package propose defines what a source of edits is given and what it returns.
// Paths here are slash-separated and start from the project's folder.
package propose

import (
	"context"

	"pawl/internal/trial"
)

// A Proposer makes edits. It may cache, but a resumed campaign builds it anew,
// so what it must remember has to follow from the Request.
type Proposer interface {
	// Propose returns the next edit, ErrExhausted, or a Failure. Any other error ends the run.
	Propose(ctx context.Context, req Request) (Edit, error)
}

// A Request asks for one edit of Parent.
type Request struct {
	Attempt int // from 1
	Seed    uint64
	Parent  trial.Version
	History []trial.Attempt // every judged attempt, oldest first
	Made    []string        // the keys of this proposer's earlier edits, judged or not
}

// An Edit is a proposed change.
type Edit struct {
	Key    string // comes back in Request.Made and on the attempt
	Title  string // a commit's subject
	Detail string // a commit's body
	Files  []trial.File
	Focus  []string // the metrics that it should move; empty means any
}

// ErrExhausted says that a proposer has nothing left to try.
var ErrExhausted = trial.ErrExhausted

// A Failure costs one attempt, and the campaign goes on.
type Failure string

func (f Failure) Error() string { return string(f) }

// A Workshop is a proposer's reach into versions. Hidden and held-out files are absent from it.
type Workshop interface {
	// Read returns a file of v, or an error that wraps fs.ErrNotExist.
	Read(ctx context.Context, v trial.Version, path string) ([]byte, error)
	// Run runs a job on v in the sandbox, with a receipt. A job that does not exit 0 gives a Failure.
	Run(ctx context.Context, v trial.Version, job Job) (Output, error)
}

// A Job is a shell command. $PAWL_EXE names pawl's own binary.
type Job struct {
	Command string
	Env     map[string]string
	Files   map[string][]byte // variable name to content; the variable holds the file's path
	Collect bool              // return the files that it changed
}

// Output is what a job left.
type Output struct {
	Stdout []byte
	Files  []trial.File // without those that git ignores
}
