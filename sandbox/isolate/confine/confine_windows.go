package confine

import (
	"errors"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// CPUInterval is how often it is reasonable to call CPUTime.
const CPUInterval = 500 * time.Millisecond

// Child is a started worker.
type Child struct{ process, job windows.Handle }

// Start starts cmd in a Job object that ends it with this process and lets it start no other.
func Start(cmd *exec.Cmd) (*Child, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &Child{}
	if err := c.enclose(cmd.Process.Pid); err != nil {
		c.Close()
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return c, nil
}

func (c *Child) enclose(pid int) (err error) {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_QUERY_LIMITED_INFORMATION
	if c.process, err = windows.OpenProcess(access, false, uint32(pid)); err != nil {
		return err
	}
	if c.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	if err := c.limit(0, 0); err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(c.job, c.process)
}

func (c *Child) limit(flags uint32, memory uintptr) error {
	info := &windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{ProcessMemoryLimit: memory}
	info.BasicLimitInformation.ActiveProcessLimit = 1
	info.BasicLimitInformation.LimitFlags = flags | windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_ACTIVE_PROCESS | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	// The call takes the address as a number, so the value must not move.
	var pin runtime.Pinner
	pin.Pin(info)
	defer pin.Unpin()
	_, err := windows.SetInformationJobObject(c.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)))
	return err
}

// CapMemory bounds the memory that the child may commit.
func (c *Child) CapMemory(_, limit int64) error {
	return c.limit(windows.JOB_OBJECT_LIMIT_PROCESS_MEMORY, uintptr(limit)+headroom)
}

// CPUTime is what the child has used on all of its threads.
func (c *Child) CPUTime() (time.Duration, error) {
	var created, exited, kernel, user windows.Filetime
	err := windows.GetProcessTimes(c.process, &created, &exited, &kernel, &user)
	span := func(t windows.Filetime) time.Duration {
		return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100
	}
	return span(kernel) + span(user), err
}

// Close frees what Start took.
func (c *Child) Close() {
	_ = windows.CloseHandle(c.job)
	_ = windows.CloseHandle(c.process)
}

// Self has nothing to add to the Job object that Start made.
func Self() (Report, error) { return Report{Measures: []string{"Job object"}}, nil }
