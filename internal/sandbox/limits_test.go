//go:build linux || darwin

package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"pawl/internal/sandbox"
)

const mebibyte = 1 << 20

func TestEnds(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		for _, c := range []struct {
			command string
			limits  sandbox.Limits
			want    string
		}{
			{`exit 3`, sandbox.Limits{}, "exited with status 3"},
			{`kill -INT $$`, sandbox.Limits{}, "was killed by SIGINT"},
			{`sh -c 'kill -SEGV $$'; exit`, sandbox.Limits{}, "was killed by SIGSEGV"},
			{`trap '' TERM; sleep 60 & sleep 60`, sandbox.Limits{Time: 50 * time.Millisecond}, "timed out"},
			{`yes`, sandbox.Limits{Output: 1000}, "wrote too much output"},
			{`for i in $(seq 30); do sleep 60 & done; wait`, sandbox.Limits{Processes: 20}, "started too many processes"},
			{play("hold") + `100 60s`, sandbox.Limits{Memory: 64 * mebibyte}, "ran out of memory"},
			{play("hold") + `70 0s`, sandbox.Limits{Memory: 64 * mebibyte}, "ran out of memory"},
			{`for i in 1 2 3 4; do ` + play("hold") + `25 60s & done; wait`, sandbox.Limits{Memory: 64 * mebibyte}, "ran out of memory"},
		} {
			result := f.step(sandbox.Step{Command: c.command, Limits: c.limits})
			equal(t, c.command, result.Summary(), c.want)
			if len(result.Stdout) > 1000 {
				t.Errorf("%s: kept %d bytes of output", c.command, len(result.Stdout))
			}
		}
	})
}

func TestUsageIsTheCommandsOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a supervisor adopt daemons")
	}
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		if peak := f.step(sh(`true`)).PeakMemory; peak <= 0 || peak > 4*mebibyte {
			t.Errorf("an idle shell peaked at %d bytes", peak)
		}
		if peak := f.step(sh(play("hold") + `40 0s`)).PeakMemory; peak < 40*mebibyte || peak > 80*mebibyte {
			t.Errorf("holding 40 MiB peaked at %d bytes", peak)
		}
		daemon := f.prints(sh(`(`+roleVariable+`=burn setsid "$PAWL_EXE" done &); until test -e done; do sleep 0.02; done`), "")
		if daemon.CPU < 100*time.Millisecond {
			t.Errorf("a daemon's 100 ms were counted as %v", daemon.CPU)
		}
		if idle := f.step(sh(`sleep 0.1`)); idle.Wall < 100*time.Millisecond || idle.CPU <= 0 || idle.CPU >= idle.Wall {
			t.Errorf("sleeping 100 ms took %v, and %v of CPU time", idle.Wall, idle.CPU)
		}
	})
}

// A sleeper is a command that leaves a process which can be found by its arguments.
type sleeper string

func newSleeper() sleeper { return sleeper(fmt.Sprintf("sleep 60.%d", time.Now().UnixNano())) }

func (s sleeper) daemon() string {
	if runtime.GOOS != "linux" {
		return fmt.Sprintf("(%s &)", s)
	}
	return fmt.Sprintf("(setsid %s &)", s)
}

func (s sleeper) isRunning() bool {
	out, _ := exec.Command("ps", "-axo", "args").Output()
	return strings.Contains(string(out), "\n"+string(s))
}

func (s sleeper) await(t *testing.T, running bool) {
	t.Helper()
	for start := time.Now(); s.isRunning() != running; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			t.Errorf("%s: running is still %v", s, !running)
			return
		}
	}
}

func TestNothingOutlivesItsStep(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f, s := newFixture(t, open, sample).start(), newSleeper()
		f.prints(sh(s.daemon()+"; sleep 0.05"), "")
		equal(t, "running after exit", s.isRunning(), false)

		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			s.await(t, true)
			cancel()
		}()
		results, err := f.Run(ctx, sandbox.Batch{Steps: []sandbox.Step{sh("true"), sh(s.daemon() + "; sleep 60")}})
		equal(t, "cancelled", errors.Is(err, context.Canceled), true)
		equal(t, "results", len(results), 1)
		equal(t, "running after cancel", s.isRunning(), false)
	})
}

func TestNothingOutlivesPawl(t *testing.T) {
	for _, kind := range []string{"limited", "outside", "native"} {
		t.Run(kind, func(t *testing.T) {
			if kind == "native" {
				newFixture(t, sandbox.OpenNative, nil).start()
			}
			s, next := newSleeper(), newFixture(t, sandbox.OpenLimited, nil)
			pawl := exec.Command(os.Args[0], kind, next.Root, next.WorkDir, next.CacheDir, s.daemon()+"; sleep 60")
			pawl.Env, pawl.Stderr = append(os.Environ(), roleVariable+"=pawl"), os.Stderr
			must(t, pawl.Start())
			s.await(t, true)
			must(t, pawl.Process.Kill())
			equal(t, "pawl's end", pawl.Wait().Error(), "signal: killed")
			s.await(t, false)
			next.start().prints(sh(`ls -A`), "")
		})
	}
}
