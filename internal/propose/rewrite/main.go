package rewrite

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// Subcommand is the hidden command through which the proposer reaches Main inside the sandbox.
const Subcommand = "__rewrite"

// The jobs. Each reads JSON from the file that inputVariable names, and prints JSON.
// Both ends are one binary, and nothing is stored, so the format needs no version.
const (
	surveyJob     = "survey"
	applyJob      = "apply"
	inputVariable = "PAWL_REWRITE_INPUT"
)

// Main does one job on the project in the working directory, whose files it leaves as they are.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	w := worker{root: root, log: stderr}
	switch {
	case len(args) == 1 && args[0] == surveyJob:
		return serve(ctx, stdout, w.survey)
	case len(args) == 1 && args[0] == applyJob:
		return serve(ctx, stdout, w.apply)
	}
	return fmt.Errorf("%s takes %q or %q, not %q", Subcommand, surveyJob, applyJob, args)
}

// A worker is the sandboxed half of the proposer.
type worker struct {
	root string
	log  io.Writer
}

func serve[In, Out any](ctx context.Context, stdout io.Writer, do func(context.Context, In) (Out, error)) error {
	data, err := os.ReadFile(os.Getenv(inputVariable))
	if err != nil {
		return fmt.Errorf("reading $%s: %w", inputVariable, err)
	}
	var in In
	if err := json.Unmarshal(data, &in); err != nil {
		return fmt.Errorf("reading $%s: %w", inputVariable, err)
	}
	out, err := do(ctx, in)
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(out)
}
