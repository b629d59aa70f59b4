package version

import (
	"errors"
	"testing"

	"pawl/internal/gittest"
	"pawl/internal/trial"
)

// twoSteps changes the first line of a file twice.
func twoSteps(t *testing.T) (*gittest.Repo, *Repo, trial.Version, []Step) {
	user, r, base := scratch(t, contents{"a b": "size 4\n\n\n\nend\n", "other": "", ".gitignore": "*.gen"})
	six := commit(r, base, file("a b", "", "size 6\n\n\n\nend\n"))
	eight := commit(r, six, file("a b", "", "size 8\n\n\n\nend\n"), file("new.gen", "", "made"))
	return user, r, base, []Step{{base, six, "Six\n\n# 1: faster"}, {six, eight, "Eight"}}
}

func TestLand(t *testing.T) {
	user, r, base, steps := twoSteps(t)
	equal(t, user.Git("log", "-1", "--format=%an", must(r.Replay(ctx, base, steps))[1].Commit), "pawl")
	user.Git("config", "user.name", "Ada")
	user.Git("config", "user.email", "ada@example.com")
	made := must(r.Replay(ctx, base, steps))
	equal(t, made[1].SHA256, steps[1].To.SHA256)
	equal(t, user.Git("rev-parse", "HEAD"), base.Commit)

	user.Write(contents{"other": "mine", "staged": "mine"})
	user.Git("add", "staged")
	check(r.FastForward(ctx, base, made[1]))
	equal(t, user.Git("log", "-2", "--format=%an %cn %B", "main"), "Ada Ada Eight\n\nAda Ada Six\n\n# 1: faster")
	equal(t, user.Read("new.gen"), "made")
	equal(t, must(r.Uncommitted(ctx)), []string{"other", "staged"})
	user.Git("fsck", "--strict")
}

func TestReplayOntoMovedBranch(t *testing.T) {
	user, r, _, steps := twoSteps(t)
	moved := must(r.Resolve(ctx, user.Commit(contents{"a b": "size 4\n\n\n\nEND\n"})))
	made := must(r.Replay(ctx, moved, steps))
	equal(t, string(must(r.Read(ctx, made[1], "a b"))), "size 8\n\n\n\nEND\n")
	equal(t, user.Git("rev-parse", made[1].Commit+"~2"), moved.Commit)
	equal(t, len(must(r.Replay(ctx, made[0], steps))), 1)
	equal(t, len(must(r.Replay(ctx, made[1], steps))), 0)

	_, err := r.Replay(ctx, must(r.Resolve(ctx, user.Commit(contents{"a b": "size 5\n\n\n\nEND\n"}))), steps)
	equal(t, errors.Is(err, ErrConflict), true)
	failsWith(t, err, "in a b")
	equal(t, user.Git("status", "--porcelain"), "")
}

func TestFastForwardRefusesAndLosesNothing(t *testing.T) {
	for words, disturb := range map[string]func(*gittest.Repo){
		"HEAD has moved": func(user *gittest.Repo) { user.Commit(nil) },
		"a b":            func(user *gittest.Repo) { user.Write(contents{"a b": "mine"}) },
		"new.gen":        func(user *gittest.Repo) { user.Write(contents{"new.gen": "ignored, but mine"}) },
		"in progress":    func(user *gittest.Repo) { user.Git("bisect", "start") },
	} {
		user, r, base, steps := twoSteps(t)
		user.Git("config", "merge.autoStash", "true")
		disturb(user)
		state := func() string {
			return user.Git("rev-parse", "HEAD") + user.Git("status", "--porcelain", "--ignored") + user.Read("a b")
		}
		before := state()
		failsWith(t, r.FastForward(ctx, base, steps[1].To), words)
		equal(t, state(), before)
	}
}

func TestFastForwardOfDetachedHeadOnlyGoesForward(t *testing.T) {
	user, r, base, steps := twoSteps(t)
	user.Git("checkout", "--detach")
	check(r.FastForward(ctx, base, steps[0].To))
	equal(t, user.Git("rev-parse", "HEAD", "main"), steps[0].To.Commit+"\n"+base.Commit)
	failsWith(t, r.FastForward(ctx, steps[0].To, base), "does not descend")
}
