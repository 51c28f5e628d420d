//go:build unix

package files

import (
	"os/exec"
	"syscall"
)

// setApart makes a cancelled command take along what it started, as a scan is often a script.
func setApart(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
