package launch

import (
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// detach keeps the client's console, and its Ctrl-C, away from the core.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	if mayLeaveJob() {
		command.SysProcAttr.CreationFlags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
}

// mayLeaveJob reports whether this process is in a job that lets a child out. A client may end its job when it
// exits, and with it a core that others use. Asking to leave a job that forbids it would fail the start.
func mayLeaveJob() bool {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	// The call takes the address as a number, so the value must not move.
	var pin runtime.Pinner
	pin.Pin(limits)
	defer pin.Unpin()
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)), nil)
	return err == nil && limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0
}
