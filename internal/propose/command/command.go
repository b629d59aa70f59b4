// Package command proposes whatever a user's command makes of the tree that it runs in.
package command

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"pawl/internal/config"
	"pawl/internal/propose"
	"pawl/internal/trial"
)

type proposer struct {
	shop  propose.Workshop
	cfg   *config.Config
	notes string
}

// New returns the proposer for cfg.Propose.Command. notes is the user's brief.
func New(shop propose.Workshop, cfg *config.Config, notes string) propose.Proposer {
	return proposer{shop, cfg, notes}
}

func (p proposer) Propose(ctx context.Context, req propose.Request) (propose.Edit, error) {
	out, err := p.shop.Run(ctx, req.Parent, propose.Job{
		Command: p.cfg.Propose.Command,
		Env:     map[string]string{"PAWL_ATTEMPT": strconv.Itoa(req.Attempt), "PAWL_SEED": strconv.FormatUint(req.Seed, 10)},
		Files:   map[string][]byte{"PAWL_BRIEF": propose.Brief(p.cfg, p.notes, req.History)},
		Collect: true,
	})
	if err != nil {
		return propose.Edit{}, err
	}
	if len(out.Files) == 0 {
		return propose.Edit{}, propose.Failure("no edit: the command changed no file")
	}
	return propose.Edit{Title: title(out), Files: out.Files}, nil
}

// title is the command's last line of output, or else names the files.
func title(out propose.Output) string {
	const longest = 72
	printed := strings.TrimSpace(string(out.Stdout))
	line := []rune(trial.Printable(printed[strings.LastIndexByte(printed, '\n')+1:]))
	switch {
	case len(line) > longest:
		return string(line[:longest-1]) + "…"
	case len(line) > 0:
		return string(line)
	case len(out.Files) == 1:
		return "Edit " + trial.Printable(out.Files[0].Path)
	}
	return fmt.Sprintf("Edit %s and %d more", trial.Printable(out.Files[0].Path), len(out.Files)-1)
}
