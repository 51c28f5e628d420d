package files

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// setApart keeps the scan from opening a console window.
func setApart(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
