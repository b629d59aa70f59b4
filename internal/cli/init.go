package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/config"
	"pawl/internal/judge"
	"pawl/internal/judge/rig"
	"pawl/internal/sandbox"
	"pawl/internal/setup"
	"pawl/internal/trial"
	"pawl/internal/workspace"
)

func (a *app) initCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Write a pawl.toml for this project",
		Long:    "Write a pawl.toml for this project. Go benchmarks are found and configured; for other projects the file has what could be detected, and comments on the rest.",
		Example: "pawl init && pawl run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := workspace.Open(cmd.Context(), a.repo)
			if err != nil {
				return workspace.Usage(err)
			}
			defer func() { _ = p.Close() }()
			if _, err := os.Lstat(p.ConfigPath()); err == nil && !force {
				return workspace.Usagef("%s exists already; use it with `pawl run`, or replace it with `pawl init --force`", p.ConfigPath())
			}
			return p.Hold(cmd.Context(), "init", a.progress, func(w *workspace.Workspace) error { return a.configure(cmd.Context(), w) })
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace an existing pawl.toml")
	a.unsafeFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) configure(ctx context.Context, w *workspace.Workspace) error {
	project, err := a.survey(ctx, w)
	if err != nil {
		return err
	}
	draft, err := setup.Configure(ctx, project)
	if err != nil {
		return err
	}
	if err := os.WriteFile(w.ConfigPath(), draft.TOML, 0o666); err != nil {
		return err
	}
	next := "Next: pawl run"
	if !draft.Ready {
		next = "Fill in what it marks, then check it with: pawl doctor"
	}
	lines := append(slices.Clone(draft.Notes), "", "Wrote "+w.ConfigPath()+".", next+a.flagsAgain(), "")
	return a.report(map[string]any{"path": w.ConfigPath(), "ready": draft.Ready, "notes": draft.Notes}, trial.Printable(strings.Join(lines, "\n")))
}

// survey shows setup the committed project, as a campaign will see it.
func (a *app) survey(ctx context.Context, w *workspace.Workspace) (setup.Project, error) {
	head, err := w.Repo.Resolve(ctx, "HEAD")
	if err != nil {
		return setup.Project{}, workspace.Usage(err)
	}
	files, err := w.Files(ctx, head)
	if err != nil {
		return setup.Project{}, err
	}
	none := &config.Config{}
	if _, err := w.NameMissed(ctx, none); err != nil {
		return setup.Project{}, err
	}
	if err := w.OpenSandbox(ctx, none, head, a.isolation()); err != nil {
		return setup.Project{}, err
	}
	run := func(ctx context.Context, step sandbox.Step) (sandbox.Result, error) {
		step.View, step.Limits = trial.View{Tree: head.Tree}, sandbox.Limits{Time: 10 * time.Minute}
		results, err := w.Sandbox.Run(ctx, sandbox.Batch{Key: workspace.NewID(), Steps: []sandbox.Step{step}})
		if err != nil {
			return sandbox.Result{}, err
		}
		return results[0], nil
	}
	progress := func(doing string) { a.progress.Activity(judge.Activity{Task: rig.Task{Purpose: doing}}) }
	if slices.ContainsFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		// The sandbox has no network. If this fails, the tests will say what is missing.
		progress("fetching Go modules")
		if _, err := run(ctx, sandbox.Step{Command: "go list -deps -test ./...", Outside: true}); err != nil {
			return setup.Project{}, err
		}
	}
	return setup.Project{
		Files: files, Progress: progress,
		Read: func(path string) ([]byte, error) { return w.Repo.Read(ctx, head, w.FromRoot(path)) },
		Shell: func(ctx context.Context, command string, args ...string) (sandbox.Result, error) {
			return run(ctx, sandbox.Step{Command: command, Args: args, Warm: true})
		},
	}, nil
}
