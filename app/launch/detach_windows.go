package launch

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach keeps the client's console, and its Ctrl-C, away from the core.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
