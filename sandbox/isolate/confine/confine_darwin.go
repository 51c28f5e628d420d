package confine

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// CPUInterval is how often it is reasonable to call CPUTime, which starts a program.
const CPUInterval = 5 * time.Second

// Child is a started worker.
type Child struct{ pid int }

// Start starts cmd with no terminal.
func Start(cmd *exec.Cmd) (*Child, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Child{cmd.Process.Pid}, nil
}

// CapMemory does nothing: macOS has no such cap, which leaves the worker's watchdog.
func (*Child) CapMemory(_, _ int64) error { return nil }

// CPUTime is what the child has used on all of its threads.
func (c *Child) CPUTime() (time.Duration, error) {
	out, err := exec.Command("/bin/ps", "-o", "time=", "-p", strconv.Itoa(c.pid)).Output()
	if err != nil {
		return 0, err
	}
	// ps prints minutes:seconds.hundredths.
	return time.ParseDuration(strings.NewReplacer(":", "m", ",", ".").Replace(strings.TrimSpace(string(out))) + "s")
}

// Close frees what Start took.
func (*Child) Close() {}

// Self turns off core dumps, and makes this process end with its parent even while it is too busy to read its pipe.
func Self() (Report, error) {
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}); err != nil {
		return Report{}, fmt.Errorf("turning off core dumps: %w", err)
	}
	go func(parent int) {
		for os.Getppid() == parent {
			time.Sleep(time.Second)
		}
		os.Exit(1)
	}(os.Getppid())
	return Report{Measures: []string{"no core dumps"}}, nil
}
