package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"pawl/internal/sandbox"
	"pawl/internal/trial"
)

func init() {
	// unmapped fills 80 MiB of memory that no process maps.
	roles["unmapped"] = func([]string) error {
		fd, err := unix.MemfdCreate("ballast", 0)
		if err == nil {
			err = unix.Fallocate(fd, 0, 0, 80*mebibyte)
		}
		if err != nil {
			return err
		}
		return exec.Command("sleep", "60").Run()
	}
	// nest tries to start a process in a new user namespace.
	roles["nest"] = func([]string) error {
		cmd := exec.Command("true")
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER}
		return cmd.Run()
	}
}

func newNative(t *testing.T, tree files, omit ...string) *fixture {
	return newFixture(t, sandbox.OpenNative, tree, omit...)
}

// refuses requires each command to fail.
func (f *fixture) refuses(commands ...string) {
	f.Helper()
	for _, command := range commands {
		if result := f.step(sh(command)); result.OK() || result.Code == 127 {
			f.Errorf("%s\n%s and printed %q %q", command, result.Summary(), result.Stdout, result.Stderr)
		}
	}
}

// greeter starts a server that says hello, and returns its address.
func greeter(t *testing.T, network, address string) string {
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Write([]byte("hello"))
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestTheTreeIsAtTheRepositorysPath(t *testing.T) {
	f := newNative(t, sample)
	link := filepath.Join(t.TempDir(), `a, b:c\d`)
	must(t, os.Symlink(f.Root, link))
	f.Root, f.WorkDir, f.Project = link, filepath.Join(f.CacheDir+"-too", "work"), "src"
	f.start().prints(sh(`pwd; cat "$1/a.txt"`, link), link+"/src one")
	f.prints(sandbox.Step{Command: `ls -A ..`, View: f.source.add(nil)}, "src")
}

func TestTheHostIsOutOfReach(t *testing.T) {
	home := files{"secret": "secret"}.writeTo(t, t.TempDir())
	t.Setenv("HOME", home)
	f := newNative(t, sample.with(files{"peek": "-> answers/key"}), "answers/**").start()
	f.refuses(
		`cat answers/key`, `cat peek`, `ls .git`, `cat `+home+`/secret`, `cat /proc/1/root/`+home+`/secret`, `test -e /etc/shadow`,
		`ls /proc/1/fd/*/`, `touch /new`, `test -w /usr`, `test -w "$PAWL_EXE"`, `test -w /proc/sys/kernel/hostname`,
		`grep -qs 'test[.]timeout' /proc/[0-9]*/cmdline`,
		play("dial")+`tcp `+greeter(t, "tcp", "127.0.0.1:0"),
		play("dial")+`unix `+greeter(t, "unix", fmt.Sprint("@pawl-test-", os.Getpid())),
		play("nest"), `unshare -U true`,
	)
	f.step(sh(`echo >../escaped`))
	_, err := os.Stat(filepath.Join(f.Root, "../escaped"))
	equal(t, "the write was contained", os.IsNotExist(err), true)

	f.prints(sh(`grep -E '^(Cap(Eff|Prm|Bnd|Amb)|NoNewPrivs|Seccomp):' /proc/self/status | cut -f2 | sed 's/00*/0/'; ls /proc/$$/fd`), "0 0 0 0 1 2 0 1 2")
	f.prints(sh(play("loop")+`tcp localhost:0 && `+play("loop")+`unix /tmp/socket && id -u`), fmt.Sprint(os.Geteuid()))
	equal(t, "isolated", f.Describe().Isolated, true)
}

func TestUnavailableComesWithARemedy(t *testing.T) {
	// Inside a sandbox, no user namespace can be made.
	result := newNative(t, nil).start().step(sh(play("pawl") + `native /tmp/repo /tmp/work /tmp/cache true`))
	for _, want := range []string{sandbox.ErrUnavailable.Error(), "allowed to make user namespaces"} {
		if !strings.Contains(string(result.Stderr), want) {
			t.Errorf("the error is %q, want %q in it", result.Stderr, want)
		}
	}
}

func TestMemoryOutsideProcessesCounts(t *testing.T) {
	f := newNative(t, sample).start()
	for _, command := range []string{
		`head -c 100M /dev/zero >/tmp/big`,
		`head -c 40M /dev/zero | tee /dev/shm/big >/tmp/big`,
		play("unmapped"),
	} {
		result := f.step(sandbox.Step{Command: command, Limits: sandbox.Limits{Memory: 64 * mebibyte}})
		equal(t, command, result.End, sandbox.OutOfMemory)
	}
}

func TestGrantsAroundTheRepository(t *testing.T) {
	f := newNative(t, sample, "answers/**", "linked/key")
	home := filepath.Dir(f.Root)
	t.Setenv("HOME", home)
	files{
		"notes": "notes", ".netrc": "secret", ".cargo/credentials.toml": "secret", ".ssh/id": "secret", ".pgpass": "named",
		".cache/models/m": "model", "other tree/answers/key": "secret", "sets/in": "in", "sets/key": "secret",
		"my repo/a.txt": "uncommitted", "my repo/ignored": "secret", "my repo/linked": "-> ../sets",
	}.writeTo(t, home)
	greeter(t, "unix", filepath.Join(home, "s"))
	f.Grants.Read, f.Conceal = []string{"..", "~/.pgpass", "linked"}, []string{filepath.Join(home, "other tree")}
	f.start()
	f.prints(sh(`cat ../notes ~/notes ~/.pgpass ~/.cache/models/m a.txt linked/in; touch new ~/new ~/.cache/new /tmp/new`), "notesnotesnamedmodelonein")
	f.prints(sh(`grep -Rs -e secret -e history .. ~; :`), "")
	f.refuses(`touch ../notes`, `touch linked/new`, play("dial")+`unix ../s`)
	f.prints(sandbox.Step{Command: `cat linked/key`, View: trial.View{Tree: f.Base.Tree}}, "secret")
}

func TestAWorkTreeInsideAConcealedOne(t *testing.T) {
	f := newNative(t, sample)
	outer := filepath.Dir(f.Root)
	files{"key": "secret", "my repo/data/in": "in"}.writeTo(t, outer)
	f.Grants.Read, f.Conceal = []string{"data", filepath.Dir(outer)}, []string{outer}
	f.start().prints(sh(`ls ..; cat data/in a.txt`), "my repo inone")
}

func TestAVersionCannotMoveAGrant(t *testing.T) {
	f := newNative(t, sample)
	files{"src/data/in": "in"}.writeTo(t, f.Root)
	f.Grants.Read = []string{"src/data"}
	f.start().refuses(`touch src/data/new`, `mv src/data x`)
	moved := f.edited(files{"src": "-> /tmp"}, "src/b.txt", "src/deep/c.txt")
	f.prints(sandbox.Step{Command: `test ! -e /tmp/data`, View: moved}, "")
}

func TestConnect(t *testing.T) {
	granted, other := greeter(t, "tcp", "127.0.0.1:0"), greeter(t, "tcp", "127.0.0.1:0")
	byAddress := greeter(t, "tcp", "127.0.0.2:0")
	byName := strings.Replace(granted, "127.0.0.1", "localhost", 1)
	f := newNative(t, sample)
	f.Grants.Connect = []string{byName, granted, byAddress, "db.invalid:80", "192.0.2.1:80"}
	f.start()
	for _, address := range []string{byName, granted, byAddress} {
		f.prints(sh(play("dial")+`tcp `+address), "hello")
	}
	f.refuses(play("dial") + `tcp ` + other)
	// The last two grants are looked at from inside, and never dialled.
	f.prints(sh(`grep db.invalid /etc/hosts; grep -o -e '01004D7F:0050' -e '010200C0:0050' /proc/net/tcp | sort`),
		"127.77.0.1 db.invalid 01004D7F:0050 010200C0:0050")
}

func TestGPUGrantKeepsTheKernelsSettingsReadOnly(t *testing.T) {
	f := newNative(t, sample)
	f.Grants.GPU = true
	f.start().prints(sh(`printf x >/proc/$$/comm; cat /proc/$$/comm; ls -d /sys/bus`), "x /sys/bus")
	f.refuses(`test -w /proc/sys/kernel/hostname`, `test -w /sys/kernel`)
}

func TestCachesKeepOmittedFilesOut(t *testing.T) {
	f := newNative(t, sample, "answers/**").start()
	f.prints(sandbox.Step{Command: `mkdir -p ~/.cache/ccache; cp answers/key ~/.cache/ccache`, View: trial.View{Tree: f.Base.Tree}, Warm: true}, "")
	f.refuses(`cat ~/.cache/ccache/key`)
}

func TestAnInterruptedMergeEmptiesTheCaches(t *testing.T) {
	f := newNative(t, sample)
	files{"v1/native/staging/file": "half", "v1/native/home/.cache/ccache/o": "torn"}.writeTo(t, f.CacheDir)
	f.start().refuses(`cat ~/.cache/ccache/o`)
}

func TestHints(t *testing.T) {
	home := files{"my data/x.csv": "", ".netrc": ""}.writeTo(t, t.TempDir())
	outside := files{"model": "", "concealed": ""}.writeTo(t, t.TempDir())
	server := greeter(t, "tcp", "127.0.0.1:0")
	t.Setenv("HOME", home)
	t.Setenv("DATABASE_URL", "secret")
	f := newNative(t, sample, "answers/**")
	files{"ignored.bin": ""}.writeTo(t, f.Root)
	f.Project, f.Conceal, f.Grants.Env = "src", []string{outside + "/concealed"}, []string{"FIRST"}
	f.start()
	for command, want := range map[string]string{
		`cat ../ignored.bin`:                                     `read = ["../ignored.bin"]`,
		`cat ` + outside + `/model`:                              `read = ["` + outside + `/model"]`,
		`cat ~/my\ data/x.csv`:                                   `read = ["~/my data/x.csv"]`,
		`test -n "$DATABASE_URL"`:                                `env = ["FIRST", "DATABASE_URL"]`,
		`echo "KeyError: 'DATABASE_URL'"; false`:                 `env = ["FIRST", "DATABASE_URL"]`,
		play("dial") + `tcp ` + server:                           `connect = ["` + server + `"]`,
		`echo 'Get "https://db.invalid/x": no such host'; false`: `connect = ["db.invalid:443"]`,
		`echo 'Found no NVIDIA driver on your system'; false`:    `gpu = true`,
		`echo 'module lookup disabled by GOPROXY=off'; false`:    "Run `go mod download` in the project first.",
		`cat ../answers/key`:                                     "",
		`cat ../.git/HEAD`:                                       "",
		`cat ` + outside + `/concealed`:                          "",
		`cat ~/.netrc`:                                           "",
		`cat nowhere`:                                            "",
		`rm b.txt; cat b.txt`:                                    "",
	} {
		if hint := f.step(sh(command)).Hint; !strings.HasSuffix(hint, want) || want == "" && hint != "" {
			t.Errorf("%s: the hint is %q, want %q", command, hint, want)
		}
	}
}
