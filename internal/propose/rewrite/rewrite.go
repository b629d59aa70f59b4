// Package rewrite proposes typed, behaviour-preserving rewrites of Go code, hottest first.
//
// It has two halves. The proposer only keeps books: it bundles sites and words
// the edits. Whatever runs the toolchain or the project's code is a job for
// Main, inside the sandbox: a survey profiles the benchmarks and lists the sites,
// and an apply rewrites some of them. docs/rewrites.md describes the rules.
package rewrite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"pawl/internal/config"
	"pawl/internal/propose"
	"pawl/internal/trial"
)

const (
	profilingBudget = 10 * time.Second
	mostSurveys     = 2 // the first, and one more when kept edits have shifted the profile
)

// New returns the proposer.
func New(shop propose.Workshop, cfg *config.Config) propose.Proposer {
	return &proposer{shop: shop, cfg: cfg}
}

type proposer struct {
	shop propose.Workshop
	cfg  *config.Config

	survey   survey
	surveyed trial.Version
	surveys  int
}

func (p *proposer) Propose(ctx context.Context, req propose.Request) (propose.Edit, error) {
	for {
		if bundle := nextBundle(p.survey, req); bundle != nil {
			edit, err := p.edit(ctx, req.Parent, bundle)
			if err != nil || edit.Key != "" {
				return edit, err
			}
		} else if p.surveys > 0 && (p.surveys == mostSurveys || p.surveyed.Tree == req.Parent.Tree) {
			return propose.Edit{}, propose.ErrExhausted
		} else if err := p.resurvey(ctx, req.Parent); err != nil {
			return propose.Edit{}, err
		}
	}
}

func (p *proposer) resurvey(ctx context.Context, v trial.Version) error {
	budget := profilingBudget
	if timeout := p.cfg.Judge.Timeout; timeout > 0 {
		budget = min(budget, timeout/4)
	}
	found, err := runJob[survey](ctx, p.shop, v, surveyJob, surveyRequest{Metrics: p.cfg.Metrics, Budget: budget})
	var failure propose.Failure
	if errors.As(err, &failure) && p.surveys == 0 {
		// Not a Failure: every later attempt would fail alike.
		return fmt.Errorf("propose.rewrite cannot work on this project: %s", failure)
	}
	p.surveys, p.surveyed = p.surveys+1, v
	found.Sites = slices.DeleteFunc(found.Sites, func(s site) bool { return !p.cfg.CanEdit(s.File) })
	p.survey = found
	return err
}

// edit rewrites a bundle. If some of its sites cannot be rewritten, it
// forgets them and returns no edit, as the rest may not be worth an attempt.
func (p *proposer) edit(ctx context.Context, parent trial.Version, bundle []site) (propose.Edit, error) {
	ids := idsOf(bundle)
	result, err := runJob[rewriting](ctx, p.shop, parent, applyJob, ids)
	p.survey.Sites = slices.DeleteFunc(p.survey.Sites, func(s site) bool {
		return slices.Contains(ids, s.siteID) && !slices.Contains(result.Applied, s.siteID)
	})
	if err != nil || len(result.Applied) < len(ids) {
		return propose.Edit{}, err
	}
	return propose.Edit{
		Key: keyOf(ids), Title: title(bundle), Detail: detail(bundle),
		Files: result.Files, Focus: focus(bundle, p.cfg.Metrics),
	}, nil
}

func runJob[Out any](ctx context.Context, shop propose.Workshop, v trial.Version, job string, in any) (out Out, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	output, err := shop.Run(ctx, v, propose.Job{
		Command: `"$PAWL_EXE" ` + Subcommand + " " + job,
		Files:   map[string][]byte{inputVariable: input},
	})
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(output.Stdout, &out); err != nil {
		return out, propose.Failure(fmt.Sprintf("the rewrite %s printed no result: %v", job, err))
	}
	return out, nil
}
