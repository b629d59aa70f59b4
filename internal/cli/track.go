package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/cli/view"
	"pawl/internal/track"
	"pawl/internal/trial"
	"pawl/internal/workspace"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "compare A B",
		Short:   "Judge commit B against commit A; exit 3 if B is a regression",
		Example: "pawl compare main HEAD",
		Args:    cobra.ExactArgs(2),
		RunE: a.holding(func(ctx context.Context, w *workspace.Workspace, refs []string) error {
			cfg, err := w.Config()
			if err != nil {
				return err
			}
			var versions [2]trial.Version
			for i, ref := range refs {
				if versions[i], err = w.Repo.Resolve(ctx, ref); err != nil {
					return workspace.Usage(err)
				}
			}
			if _, err := w.NameMissed(ctx, cfg); err != nil {
				return err
			}
			report, err := track.Compare(ctx, w, cfg, versions[0], versions[1], a.isolation())
			if err != nil {
				return err
			}
			return alertIf(len(report.Regressed) > 0 || report.Cut, a.report(report, view.Compared(report, refs[0], refs[1])))
		}),
	}
	a.unsafeFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) trackCommand() *cobra.Command {
	var opts track.Options
	cmd := &cobra.Command{
		Use:   "track",
		Short: "Add a point to a branch's series; exit 3 on a regression",
		Long: "Measure a branch and set it against its reference: its best point so far, or a floor file that you commit. " +
			"A regression exits 3 every time, until it is fixed or accepted.",
		Example: "pawl track\npawl track --floor floor.json --accept\npawl track --floor floor.json",
		Args:    cobra.NoArgs,
		RunE: a.holding(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			cfg, err := w.Config()
			if err != nil {
				return err
			}
			if opts.Journal, err = a.journalPath(opts.Journal); err != nil {
				return err
			}
			if _, err := w.NameMissed(ctx, cfg, opts.Journal, opts.Floor); err != nil {
				return err
			}
			opts.Stdout, opts.Isolation = a.stdout, a.isolation()
			result, err := track.Track(ctx, w, cfg, opts)
			if err != nil {
				return err
			}
			err = a.reportBeside(opts.Journal, result, view.Tracked(result, opts.Floor))
			return alertIf((result.Regressed || result.Report != nil && result.Report.Cut) && !result.Accepted, err)
		}),
	}
	cmd.Flags().StringVar(&opts.Ref, "baseline-ref", "", "the branch or commit to measure (default: HEAD)")
	cmd.Flags().StringVar(&opts.Floor, "floor", "", "a committed file that holds the reference")
	cmd.Flags().BoolVar(&opts.Accept, "accept", false, "make this point the reference, and write the floor file if there is one")
	journalFlag(cmd, &opts.Journal)
	a.unsafeFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}
