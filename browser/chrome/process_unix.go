//go:build !windows

package chrome

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// A family is all the processes of one browser: here, a process group.
type family struct{ group int }

// startFamily starts Chrome with its ends of the pipe.
func startFamily(command *exec.Cmd, commands, replies *os.File) (family, error) {
	command.ExtraFiles = []*os.File{commands, replies}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(command.SysProcAttr)
	if err := command.Start(); err != nil {
		return family{}, err
	}
	return family{command.Process.Pid}, nil
}

func (f family) end() { _ = syscall.Kill(-f.group, syscall.SIGKILL) }

// endStrays ends the processes that were told to write in dir, and waits for
// them: a crash handler, which leaves the group, or a browser whose core has died.
func endStrays(dir string) {
	for pause := time.Millisecond; pause < 2*time.Second; pause *= 2 {
		found := false
		for id, line := range commandLines() {
			if strings.Contains(line+" ", " "+profileFlag(dir)+" ") || strings.Contains(line, " --database="+dir+"/") {
				found = syscall.Kill(id, syscall.SIGKILL) == nil || found
			}
		}
		if !found {
			return
		}
		time.Sleep(pause)
	}
}
