package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/cli/view"
	"pawl/internal/land"
	"pawl/internal/record"
	"pawl/internal/workspace"
)

func (a *app) landCommand() *cobra.Command {
	var accept bool
	cmd := &cobra.Command{
		Use:     "land",
		Short:   "Apply the kept changes to your branch, one commit each",
		Long:    "Apply the kept changes to your branch, one commit each. If the branch has moved, they are checked and measured again first.",
		Example: "pawl land",
		Args:    cobra.NoArgs,
		RunE: a.holding(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			c, err := record.Find(ctx, w.Ledger, w.Project, a.campaign)
			if err != nil {
				return err
			}
			result, err := land.Land(ctx, w, c, land.Options{Accept: accept, Unsafe: a.unsafe})
			if err != nil && result.Report == nil {
				return err
			}
			return cmp.Or(a.report(result, view.Landed(c, result)), err)
		}),
	}
	cmd.Flags().BoolVar(&accept, "accept", false, "land a gain although another metric regresses; never past the audit")
	a.campaignFlag(cmd)
	a.unsafeFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}
