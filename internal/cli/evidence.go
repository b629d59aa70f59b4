package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"pawl/internal/cli/view"
	"pawl/internal/verify"
	"pawl/internal/version"
	"pawl/internal/workspace"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print a campaign's signed evidence as JSON Lines",
		Example: "pawl export > evidence.jsonl",
		Args:    cobra.NoArgs,
		RunE: a.onCampaign(func(ctx context.Context, s subject, _ []string) error {
			return s.ledger.Export(ctx, a.stdout, s.ID)
		}),
	}
	a.campaignFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) verifyCommand() *cobra.Command {
	var key string
	var replay bool
	cmd := &cobra.Command{
		Use:     "verify [FILE]",
		Short:   "Check the ledger's evidence, or an export's; exit 3 if it does not hold",
		Example: "pawl verify\npawl verify evidence.jsonl --key KEY\npawl verify --replay",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			p, err := workspace.Find(ctx, a.repo)
			if err == nil {
				defer func() { _ = p.Close() }()
			} else if replay || len(args) == 0 { // an export needs no repository
				return workspace.Usage(err)
			}
			var result *verify.Result
			if len(args) == 0 {
				result, err = a.verifyStore(ctx, p, key)
			} else {
				result, err = a.verifyFile(ctx, p, args[0], key)
			}
			if err == nil && replay && result.OK {
				err = p.Hold(ctx, "verify", a.progress, func(w *workspace.Workspace) error { return result.Replay(ctx, w, a.unsafe) })
			}
			if err != nil {
				return err
			}
			return alertIf(!result.OK, a.report(result, view.Verified(result, key != "", replay)))
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "the public key that must have signed it")
	cmd.Flags().BoolVar(&replay, "replay", false, "also run the baseline and the kept versions again")
	a.campaignFlag(cmd)
	a.unsafeFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) verifyStore(ctx context.Context, p *workspace.Project, key string) (*verify.Result, error) {
	l, err := p.ReadLedger(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = l.Close() }()
	return verify.Store(ctx, l, p, a.campaign, key)
}

func (a *app) verifyFile(ctx context.Context, p *workspace.Project, path, key string) (*verify.Result, error) {
	var repo *version.Repo
	if p != nil {
		repo = p.Repo
	}
	if path == "-" {
		return verify.Export(ctx, a.stdin, key, repo)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, workspace.Usage(err)
	}
	defer func() { _ = file.Close() }()
	return verify.Export(ctx, file, key, repo)
}
