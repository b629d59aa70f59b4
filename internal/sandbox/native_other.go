//go:build !linux

package sandbox

import (
	"context"
	"fmt"
	"runtime"
)

// OpenNative opens a sandbox that isolates commands, which takes Linux.
func OpenNative(context.Context, Options) (Sandbox, error) {
	return nil, fmt.Errorf("%w: isolation needs Linux, and this is %s; run pawl in a Linux virtual machine or in WSL 2", ErrUnavailable, runtime.GOOS)
}
