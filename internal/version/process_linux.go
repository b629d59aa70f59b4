package version

import "syscall"

// dieWithParent asks for SIGTERM, on which git removes its lock files.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
