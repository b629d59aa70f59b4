//go:build linux || darwin

package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pawl/internal/sandbox"
	"pawl/internal/trial"
)

var sample = files{
	"a.txt": "one", "run.sh": "#!/bin/sh\necho ran", "link": "-> a.txt",
	"src/b.txt": "two", "src/deep/c.txt": "three", "answers/key": "secret",
}

const (
	listAll = `find . -mindepth 1 | LC_ALL=C sort`
	tag     = `echo 'Signature: 8a477f597d28d172789f06886806bc55' >`
)

func TestStepsGetTheirInputs(t *testing.T) {
	t.Setenv("UNGRANTED", "secret")
	t.Setenv("GRANTED", "given")
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample)
		f.Project, f.Grants.Env = "src", []string{"GRANTED"}
		f.start()
		f.prints(sh(`cat b.txt ../link; ../run.sh`), "twooneran")
		f.prints(sh(`printf '[%s]' "$@"`, "a b", "$(id)", "", "-x"), "[a b][$(id)][][-x]")
		f.prints(sh(`echo "$GRANTED ${UNGRANTED-unset}"; cat; echo out >/dev/stdout`), "given unset out")
		f.prints(sandbox.Step{
			Command: `cat "$BRIEF"; echo " $X"; case $GOFLAGS in *-buildvcs=false*' -mine') echo appended; esac`,
			Env:     map[string]string{"X": "y", "GOFLAGS": "-mine"}, Files: map[string][]byte{"BRIEF": []byte("text")},
		}, "text y appended")
		f.prints(sandbox.Step{Command: `echo $UNGRANTED; cat b.txt; rm b.txt`, Outside: true}, "secret two")
		f.prints(sandbox.Step{Command: `cat b.txt`, Outside: true}, "two")
	})
}

func TestBatchPipesAndStopsAtAFailure(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		results, err := f.Run(t.Context(), sandbox.Batch{Steps: []sandbox.Step{
			sh(`head -c 1000000 /dev/zero`), {Command: `echo $(wc -c)`, Pipe: true}, sh(`echo no >&2; exit 2`), sh(`true`),
		}})
		must(t, err)
		equal(t, "results", len(results), 3)
		equal(t, "piped", string(results[1].Stdout), "1000000\n")
		equal(t, "failure", results[2].Summary()+": "+string(results[2].Stderr), "exited with status 2: no\n")
	})
}

func TestViews(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample, "answers/**").start()
		for _, c := range []struct {
			view trial.View
			want string
		}{
			{f.Base, "./a.txt ./link ./run.sh ./src ./src/b.txt ./src/deep ./src/deep/c.txt"},
			{f.edited(files{"new/d": ""}, "src/deep/c.txt", "link"), "./a.txt ./new ./new/d ./run.sh ./src ./src/b.txt"},
			{f.edited(files{"a.txt/x": "", "src": "-> /etc"}, "a.txt", "src/b.txt", "src/deep/c.txt"), "./a.txt ./a.txt/x ./link ./run.sh ./src"},
			{trial.View{Tree: f.Base.Tree, Omit: []string{"src/**", "*.*"}}, "./answers ./answers/key ./link"},
			{f.source.add(files{"far\xff": ""}), "./far\xff"},
			{f.Base, "./a.txt ./link ./run.sh ./src ./src/b.txt ./src/deep ./src/deep/c.txt"},
		} {
			f.prints(sandbox.Step{Command: listAll, View: c.view}, c.want)
		}
	})
}

func TestManyViewsAtOnce(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		var workers sync.WaitGroup
		for worker := range 4 {
			workers.Go(func() {
				for i := range 15 {
					want := fmt.Sprint(worker, i)
					result := f.step(sandbox.Step{Command: `cat a.txt; echo spoilt >a.txt`, View: f.edited(files{"a.txt": want})})
					equal(t, "a.txt", string(result.Stdout), want)
				}
			})
		}
		workers.Wait()
		if kept, _ := os.ReadDir(f.WorkDir); len(kept) > 50 {
			t.Errorf("60 views left %d folders", len(kept))
		}
	})
}

func TestWritesAreReportedAndThrownAway(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		for command, want := range map[string]string{
			`touch a.txt new; cp src/b.txt x; mv x src/b.txt`:        "",
			`printf ONE >a.txt; chmod -x run.sh; ln -sf run.sh link`: "a.txt link run.sh",
			`rm -r src`: "src/b.txt src/deep/c.txt",
			`rm -r src; mkdir src; printf two >src/b.txt`:                                                      "src/deep/c.txt",
			`rm -r src a.txt; ln -s /etc src; mkdir a.txt`:                                                     "a.txt src/b.txt src/deep/c.txt",
			`rm a.txt; mkfifo a.txt`:                                                                           "a.txt",
			`echo >>src/b.txt; touch ~/x; chmod 0 src/b.txt src . ~`:                                           "src/b.txt",
			`n=$(printf %0200d 0); mkdir -p $n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n/$n`: "",
		} {
			equal(t, command, strings.Join(f.prints(sh(command), "").Touched, " "), want)
			f.prints(sh(`cat link src/b.txt src/deep/c.txt; ./run.sh; ls . ~`+` | grep -c -e new -e '^x' -e 000; :`), "onetwothreeran 0")
		}
		content, err := os.ReadFile(filepath.Join(f.Root, "a.txt"))
		must(t, err)
		equal(t, "the checkout's file", string(content), "one")
	})
}

func TestCollect(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		result := f.prints(sandbox.Step{Collect: true, Command: `printf 1 >a.txt; touch run.sh; rm -r src/deep; mkdir n target __pycache__
			printf x >n/x; chmod +x n/x; ln -s /etc/passwd n/y; touch __pycache__/z;` + tag + `target/CACHEDIR.TAG`}, "")
		var got []string
		for _, file := range result.Files {
			got = append(got, fmt.Sprintf("%s %s %s", file.Path, file.Mode, file.Content))
		}
		equal(t, "files", got, []string{"src/deep/c.txt deleted ", "a.txt regular 1", "n/x executable x", "n/y symlink /etc/passwd"})
		result = f.step(sandbox.Step{Collect: true, Command: `head -c 2000 /dev/zero >big`, Limits: sandbox.Limits{Output: 1000}})
		equal(t, "end", result.End, sandbox.TooMuchOutput)
	})
}

func TestLayers(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		f.prints(sandbox.Step{Save: "build", Command: `mkdir out empty; echo 1 | tee out/bin out/old ~/h "$TMPDIR/t" >/dev/null; rm a.txt`}, "")
		f.prints(sandbox.Step{Save: "../relink", Layers: []string{"build"}, Command: `rm -r out; mkdir out; echo 2 >out/bin`}, "")
		const look = `cat out/* ~/h; test ! -e "$TMPDIR/t" && test -d empty && test ! -e a.txt`
		f.prints(sandbox.Step{Command: look, Layers: []string{"build", "../relink"}}, "2 1")
		equal(t, "touched", f.prints(sandbox.Step{Command: look, Layers: []string{"build"}}, "1 1 1").Touched, nil)
		f.prints(sh(`test ! -e out && test ! -e ~/h && cat a.txt`), "one")

		f.prints(sandbox.Step{Save: "outside", Outside: true, Command: `rm -r src; echo 3 >a.txt`}, "")
		f.prints(sandbox.Step{Layers: []string{"outside"}, Command: `test ! -e src && cat a.txt`}, "3")

		f.step(sandbox.Step{Save: "failed", Command: `false`})
		must(t, f.Discard("../relink", "never saved"))
		for _, step := range []sandbox.Step{
			{View: f.Base, Layers: []string{"failed"}},
			{View: f.Base, Layers: []string{"../relink"}},
			{View: f.edited(nil, "link"), Layers: []string{"build"}},
		} {
			if _, err := f.Run(t.Context(), sandbox.Batch{Steps: []sandbox.Step{step}}); err == nil || !strings.Contains(err.Error(), step.Layers[0]) {
				t.Errorf("layer %s: got %v, want an error that names it", step.Layers[0], err)
			}
		}
	})
}

func TestOnlyCompilerCachesAreShared(t *testing.T) {
	const build = `mkdir -p target/criterion ~/.cache/ccache ~/.cache/joblib; ` + tag + `target/CACHEDIR.TAG; ` + tag + `src/CACHEDIR.TAG
		echo "$1" | tee target/o target/criterion/r result src/result ~/.cache/ccache/o ~/.cache/joblib/r >/dev/null; exit $2`
	const look = `cat target/o ~/.cache/ccache/o target/criterion/r result src/result ~/.cache/joblib/r 2>/dev/null; :`
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample).start()
		candidate := f.edited(files{"a.txt": "new"})
		f.prints(sandbox.Step{Command: `true`, View: candidate}, "")
		equal(t, "compiled", f.step(sandbox.Step{Warm: true, Command: `echo >result; mkdir .pytest_cache;` + tag + `.pytest_cache/CACHEDIR.TAG`}).Compiled, false)
		equal(t, "compiled", f.step(sandbox.Step{Warm: true, Command: build, Args: []string{"base", "1"}}).Compiled, true)
		f.prints(sandbox.Step{Command: look, View: candidate}, "base base")
		f.prints(sandbox.Step{Command: `find a.txt run.sh -newer target/o`, View: candidate}, "a.txt")

		f.prints(sandbox.Step{Command: build, Args: []string{"own", "0"}, View: candidate, Save: "own", CachesOnly: true}, "")
		f.prints(sandbox.Step{Command: look, View: candidate, Layers: []string{"own"}}, "own own")
		f.prints(sandbox.Step{Command: `echo other >target/o`, View: candidate, Warm: true}, "")
		f.prints(sh(`cat target/o`), "base")

		f.prints(sandbox.Step{Command: build, Args: []string{"2", "0"}, Warm: true, Save: "both"}, "")
		f.prints(sandbox.Step{Command: look, Layers: []string{"both"}}, "2 2 2 2 2 2")
		must(t, f.Close())
		f.start().prints(sh(look), "2")
	})
}

func TestGrantsInTheRepository(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample, "answers/**", "**/*.key")
		files{
			"a.txt": "uncommitted", "src/ignored": "4", "data/big": strings.Repeat("x", 2<<20), "data/sets/in": "5",
			"data/more/in": "6", "data/more/x.key": "secret", "answers/ignored": "secret", "config/signing": "secret",
		}.writeTo(t, f.Root)
		f.Grants.Read, f.Conceal = []string{"."}, []string{filepath.Join(f.Root, "config")}
		f.start()
		result := f.prints(sandbox.Step{Collect: true, Command: `cat a.txt src/ignored data/*/in; echo; wc -c <data/big; ls -A . data/more`},
			"one465 2097152 .: a.txt data link run.sh src data/more: in")
		equal(t, "files", result.Files, nil)
		f.prints(sandbox.Step{Command: `cat data/sets/* src/ignored; test ! -e src/b.txt`, View: f.edited(files{"data/sets/v": "v"}, "src/b.txt")}, "5v4")
		f.prints(sandbox.Step{Command: `cat answers/* data/more/x.key`, View: trial.View{Tree: f.Base.Tree}}, "secretsecretsecret")
	})
}

func TestBadOptionsAreRefused(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		for want, spoil := range map[string]func(*sandbox.Options){
			`"nowhere" does not exist`: func(o *sandbox.Options) { o.Grants.Read = []string{"nowhere"} },
			`".git" is kept from`:      func(o *sandbox.Options) { o.Grants.Read = []string{".git"} },
			`"/" would uncover`:        func(o *sandbox.Options) { o.Grants.Read = []string{"/"} },
			`"db" is not a host and`:   func(o *sandbox.Options) { o.Grants.Connect = []string{"db"} },
			`"A=b" is not the name`:    func(o *sandbox.Options) { o.Grants.Env = []string{"A=b"} },
			`gets emptied`:             func(o *sandbox.Options) { o.WorkDir = o.Root },
			`not an absolute path`:     func(o *sandbox.Options) { o.WorkDir = "" },
			`not a path inside`:        func(o *sandbox.Options) { o.Base = o.Source.(*memorySource).add(files{"../x": ""}) },
		} {
			f := newFixture(t, open, sample)
			spoil(&f.Options)
			if _, err := open(t.Context(), f.Options); errors.Is(err, sandbox.ErrUnavailable) {
				t.Skip(err)
			} else if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestOpeningAndClosingEmptyTheScratchFolder(t *testing.T) {
	onEach(t, func(t *testing.T, open opener) {
		f := newFixture(t, open, sample)
		files{"left/over/file": ""}.writeTo(t, f.WorkDir)
		must(t, os.Chmod(filepath.Join(f.WorkDir, "left/over"), 0))
		f.start()
		_, err := os.Stat(filepath.Join(f.WorkDir, "left"))
		equal(t, "left over", os.IsNotExist(err), true)
		f.prints(sandbox.Step{Command: `mkdir -p a/b; chmod 500 a`, Save: "locked"}, "")
		must(t, f.Close())
		_, err = os.Stat(f.WorkDir)
		equal(t, "removed", os.IsNotExist(err), true)
	})
}
