package workspace

import (
	"cmp"
	"fmt"
	"strings"

	"pawl/internal/config"
	"pawl/internal/judge/rig"
	"pawl/internal/sandbox"
)

// A UsageError is the fault of what was asked for.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage marks err as a UsageError.
func Usage(err error) error { return UsageError{err} }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// Explain words a fault of one of the user's own versions, with its output and the fix. Other errors pass through.
func Explain(err error) error {
	fault := rig.AsFault(err)
	if fault == nil {
		return err
	}
	fix := fault.Hint
	switch {
	case fix != "":
	case fault.Step == rig.Check:
		fix = "make that check pass and commit, or leave the failing test out of `check` in " + config.FileName
	case fault.End == sandbox.TimedOut:
		fix = "raise `timeout` under [judge] in " + config.FileName
	case fault.End == sandbox.OutOfMemory:
		fix = "raise `memory` under [judge] in " + config.FileName
	default:
		fix = fmt.Sprintf("correct `%s` in %s, or the files that it runs; only committed files are seen", fault.Step, config.FileName)
	}
	output := ""
	if said := cmp.Or(fault.Private, fault.Output); said != "" {
		output = "\n\n    " + strings.ReplaceAll(said, "\n", "\n    ")
	}
	return fmt.Errorf("on %s, %w%s\n\nTo fix it: %s", fault.Version.Short(), fault, output, fix)
}
