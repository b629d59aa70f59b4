package version

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"pawl/internal/gittest"
)

func TestGitDiesWithPawl(t *testing.T) {
	if dir := os.Getenv("VERSION_TEST_CHILD"); dir != "" {
		r, _ := open(t, dir)
		fmt.Println(r.objects.idle[0].cmd.Process.Pid)
		_, err := io.Copy(io.Discard, os.Stdin)
		check(err)
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^TestGitDiesWithPawl$")
	child.Env = append(os.Environ(), "VERSION_TEST_CHILD="+gittest.New(t, contents{"a": ""}).Dir)
	must(child.StdinPipe())
	out := must(child.StdoutPipe())
	check(child.Start())
	var pid int
	must(fmt.Fscan(bufio.NewReader(out), &pid))
	git := must(unix.PidfdOpen(pid, 0))
	defer func() { check(unix.Close(git)) }()

	check(child.Process.Kill())
	failsWith(t, child.Wait(), "killed")
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		if ended, _ := unix.Poll([]unix.PollFd{{Fd: int32(git), Events: unix.POLLIN}}, 1000); ended > 0 {
			return
		}
	}
	t.Fatal("git outlived its parent")
}
