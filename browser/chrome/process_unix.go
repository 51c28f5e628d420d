//go:build !windows

package chrome

import (
	"os"
	"os/exec"
	"syscall"
)

// prepare hands Chrome its ends of the pipe, and a process group of its own.
func prepare(command *exec.Cmd, commands, replies *os.File) {
	command.ExtraFiles = []*os.File{commands, replies}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(command.SysProcAttr)
}

func kill(process *os.Process) { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }
