//go:build !windows

package launch

import (
	"os/exec"
	"syscall"
)

// detach keeps the signals that end a client's process group away from the core.
func detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
