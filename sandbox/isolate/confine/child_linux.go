package confine

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// CPUInterval is how often it is reasonable to call CPUTime.
const CPUInterval = 500 * time.Millisecond

// Child is a started worker.
type Child struct{ pid int }

// Start starts cmd with no terminal. It is killed when the calling thread ends, so lock that until Wait returns.
func Start(cmd *exec.Cmd) (*Child, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Child{cmd.Process.Pid}, nil
}

// CapMemory lets the child grow by limit bytes beyond its Report.AddressSpace.
func (c *Child) CapMemory(addressSpace, limit int64) error {
	var present unix.Rlimit
	if err := unix.Prlimit(c.pid, unix.RLIMIT_AS, nil, &present); err != nil {
		return err
	}
	most := min(uint64(addressSpace)+uint64(limit)+headroom, present.Max)
	return unix.Prlimit(c.pid, unix.RLIMIT_AS, &unix.Rlimit{Cur: most, Max: most}, nil)
}

// CPUTime is what the child has used on all of its threads.
func (c *Child) CPUTime() (time.Duration, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(c.pid) + "/stat")
	if err != nil {
		return 0, err
	}
	// After the name in brackets, utime and stime are the 12th and 13th fields, in hundredths of a second.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 13 {
		return 0, fmt.Errorf("unexpected process status %q", stat)
	}
	var user, system int64
	_, err = fmt.Sscan(string(fields[11])+" "+string(fields[12]), &user, &system)
	return time.Duration(user+system) * 10 * time.Millisecond, err
}

// Close frees what Start took.
func (*Child) Close() {}
