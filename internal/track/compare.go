package track

import (
	"context"
	"errors"
	"fmt"

	"pawl/internal/config"
	"pawl/internal/judge"
	"pawl/internal/judge/rig"
	"pawl/internal/trial"
	"pawl/internal/workspace"
)

// Compare judges after against before. The grader and the set-up script are before's.
func Compare(ctx context.Context, w *workspace.Workspace, cfg *config.Config, before, after trial.Version, isolation workspace.Isolation) (judge.Report, error) {
	errand, err := w.Errand(ctx, "compare", cfg, before, isolation)
	if err != nil {
		return judge.Report{}, err
	}
	if _, err := errand.Judge.Survey(ctx, false); err != nil {
		return judge.Report{}, workspace.Explain(err)
	}
	report, err := errand.Judge.Compare(ctx, before, after, cfg.Judge.FalseKeepRate)
	if err != nil {
		return judge.Report{}, explain(err, after)
	}
	return report, w.Record(ctx, errand.Stream, workspace.KindReport, report)
}

// ErrBroken says that the commit being judged fails its build or a check, which is a regression too.
var ErrBroken = errors.New("the commit is broken")

func explain(err error, judged trial.Version) error {
	if fault := rig.AsFault(err); fault != nil && fault.Invalid && fault.Hint == "" && fault.Version == judged {
		return fmt.Errorf("%w: %w", ErrBroken, workspace.Explain(err))
	}
	return workspace.Explain(err)
}
