//go:build !linux && !darwin

package sandbox

import "os/exec"

// No sandbox opens on these systems, so no supervisor is ever started.

func supervise() int { return 1 }

func ownExecutable() string { return "" }

func outsideJail(*exec.Cmd) {}
