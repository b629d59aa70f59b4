//go:build linux || darwin

package sandbox_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"pawl/internal/sandbox"
)

// roleVariable makes the test binary play a part instead of running the tests.
const roleVariable = "SANDBOX_TEST_ROLE"

// play is the start of a command that runs the test binary in a role.
func play(role string) string { return roleVariable + "=" + role + ` "$PAWL_EXE" ` }

var roles = map[string]func(args []string) error{
	// hold keeps so many MiB resident for so long.
	"hold": func(args []string) error {
		size, _ := strconv.Atoi(args[0])
		pause, err := time.ParseDuration(args[1])
		held := bytes.Repeat([]byte{1}, size<<20)
		time.Sleep(pause)
		runtime.KeepAlive(held)
		return err
	},
	// burn spends 100 ms of CPU time, makes a file, and stays.
	"burn": func(args []string) error {
		for used := (syscall.Rusage{}); used.Utime.Nano()+used.Stime.Nano() < 100e6; {
			if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
				return err
			}
		}
		defer time.Sleep(time.Minute)
		return os.WriteFile(args[0], nil, 0o644)
	},
	// dial prints what a server says.
	"dial": func(args []string) error {
		conn, err := net.Dial(args[0], args[1])
		if err != nil {
			return err
		}
		_, err = io.Copy(os.Stdout, conn)
		return err
	},
	// loop connects to itself at an address.
	"loop": func(args []string) error {
		listener, err := net.Listen(args[0], args[1])
		if err != nil {
			return err
		}
		_, err = net.Dial(args[0], listener.Addr().String())
		return err
	},
	// pawl runs one command in a sandbox of a kind, until it is killed.
	"pawl": func(args []string) error {
		kind, command := args[0], args[4]
		step := sandbox.Step{Command: command, Outside: kind == "outside"}
		if step.Outside {
			kind = "limited"
		}
		box, err := openers[kind](context.Background(), sandbox.Options{
			Source: &memorySource{}, Root: args[1], WorkDir: args[2], CacheDir: args[3],
		})
		if err != nil {
			return err
		}
		results, err := box.Run(context.Background(), sandbox.Batch{Steps: []sandbox.Step{step}})
		return fmt.Errorf("the command ended: %+v, %v", results, err)
	},
}
