package track

import (
	"context"

	"pawl/internal/config"
	"pawl/internal/judge"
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
		return judge.Report{}, workspace.Explain(err)
	}
	return report, w.Record(ctx, errand.Stream, workspace.KindReport, report)
}
