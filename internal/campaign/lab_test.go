//go:build linux

package campaign

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"pawl/internal/gittest"
	"pawl/internal/improver"
	"pawl/internal/judge"
	"pawl/internal/record"
	"pawl/internal/sandbox"
	"pawl/internal/trial"
	"pawl/internal/workspace"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

type silence struct{}

func (silence) Note(string)             {}
func (silence) Activity(judge.Activity) {}

// project counts up: each edit adds one to n. Its slow check fails at 4.
func project(t *testing.T, goal string) *workspace.Project {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	repo := gittest.New(t, map[string]string{"n": "1\n", "pawl.toml": `editable = ["n"]
[judge]
check   = ["sleep 0.3; test $(cat n) != 4"]
measure = "cat n"
[[metric]]
name = "score"
goal = "` + goal + `"
[propose]
command = "echo $(( $(cat n) + 1 )) > n"
`})
	p, err := workspace.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func run(t *testing.T, p *workspace.Project, improve trial.Improver) (*record.Campaign, error) {
	return Run(t.Context(), p, Options{Improver: improve}, quiet{silence{}})
}

func step(ctx context.Context, lab trial.Lab, parent trial.Version) (trial.Attempt, error) {
	c, err := lab.Propose(ctx, "command", parent)
	if err != nil {
		return trial.Attempt{}, err
	}
	attempts, err := lab.Submit(ctx, c)
	if err != nil {
		return trial.Attempt{}, err
	}
	return attempts[0], nil
}

func TestResumingReplaysEveryKindOfCall(t *testing.T) {
	p := project(t, "max")
	var answers [][]any
	crash := errors.New("crash")
	improve := func(ctx context.Context, lab trial.Lab) error {
		first, err1 := step(ctx, lab, lab.History().Baseline.Version)
		installed, err2 := lab.Install(ctx, first.Number)
		sample, err3 := lab.Sample(ctx, first.Version, "")
		nested, err4 := lab.Fork(ctx, first.Version, trial.Share{Candidates: 1}, improver.Climb)
		nominated, err5 := lab.Nominate(ctx, lab.History().Baseline.Version)
		if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
			return err
		}
		if nested.Champion.Values["score"] != 3 || lab.History().Champion.Values["score"] != 2 || sample.Values["score"] != 2 || nominated.Verdict != trial.Revert {
			t.Errorf("the fork reached %v, the campaign %v; sample %v; nomination %s", nested.Champion, lab.History().Champion, sample, nominated.Verdict)
		}
		if answers = append(answers, []any{first, installed, sample, nested, nominated}); len(answers) == 1 {
			return crash
		}
		return nil
	}
	before, err := run(t, p, improve)
	if !errors.Is(err, crash) {
		t.Fatal(err)
	}
	after, err := run(t, p, improve)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(answers[0], answers[1]) {
		t.Errorf("live:\n%+v\nreplayed:\n%+v", answers[0], answers[1])
	}
	const nestedKeep, closing = 14, 4
	if after.ID != before.ID || after.Spent.Runs != before.Spent.Runs+closing || before.Spent.Runs < 2*nestedKeep {
		t.Errorf("%d runs, then %d", before.Spent.Runs, after.Spent.Runs)
	}
}

func TestCurrentMayWanderWhileTheChampionStays(t *testing.T) {
	var installs []bool
	c, err := run(t, project(t, "min"), func(ctx context.Context, lab trial.Lab) error {
		for range 3 {
			a, err := step(ctx, lab, lab.History().Current.Version)
			if err != nil {
				return err
			}
			installed, err := lab.Install(ctx, a.Number)
			if installs = append(installs, installed); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(installs, []bool{true, true, false}) || c.Champion().Version != c.Baseline {
		t.Errorf("installs %v; champion %v", installs, c.Champion())
	}
}

func TestAnImproverCannotSwapAVersionsFiles(t *testing.T) {
	_, err := run(t, project(t, "max"), func(ctx context.Context, lab trial.Lab) error {
		c, err := lab.Propose(ctx, "command", lab.History().Baseline.Version)
		if err != nil {
			return err
		}
		c.Version.Commit = c.Parent.Commit
		_, err = lab.Submit(ctx, c)
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "not a candidate that was proposed") {
		t.Errorf("got %v", err)
	}
}
