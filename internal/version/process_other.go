//go:build !linux

package version

import "syscall"

// dieWithParent has no means outside Linux, where an orphaned git ends when its job does.
func dieWithParent(*syscall.SysProcAttr) {}
