package confine

import (
	"fmt"
	"os"
	"runtime"
	"sync"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Self takes files, sockets and programs away from this process for good.
// seccomp alone does that, and is required. Landlock is a second wall where the kernel has it.
func Self() (Report, error) {
	report := Report{Measures: []string{"no core dumps", "address space limit"}}
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return report, fmt.Errorf("turning off core dumps: %w", err)
	}
	startThreads()
	statm, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(statm), &report.AddressSpace)
	}
	if err != nil {
		return report, fmt.Errorf("measuring memory: %w", err)
	}
	report.AddressSpace *= int64(os.Getpagesize())

	if abi, err := landlocksys.LandlockGetABIVersion(); err == nil && landlock.V10.BestEffort().Restrict() == nil {
		report.Measures = append(report.Measures, fmt.Sprintf("Landlock (ABI %d)", abi))
	}
	if err := seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy()}); err != nil {
		return report, fmt.Errorf("%w: %w", ErrNoSeccomp, err)
	}
	report.Measures = append(report.Measures, "seccomp")
	return report, nil
}

// startThreads makes the threads that the runtime will want before memory is measured.
// In a build with cgo, each reserves 72 MiB of address space that is not the script's doing.
func startThreads() {
	const threads = 5
	var started, ended sync.WaitGroup
	started.Add(threads)
	for range threads {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		})
	}
	ended.Wait()
}

// policy allows what the Go runtime needs, by names that amd64 and arm64 share.
func policy() seccomp.Policy {
	first := func(operation seccomp.Operation, value uint64) seccomp.ArgumentConditions {
		return seccomp.ArgumentConditions{{Argument: 0, Operation: operation, Value: value}}
	}
	allowed := seccomp.SyscallGroup{
		Action: seccomp.ActionAllow,
		Names: []string{
			"read", "write", "close", "futex", "exit", "exit_group", "restart_syscall",
			"mmap", "munmap", "mprotect", "madvise", "brk",
			"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "gettid", "getpid",
			"sched_yield", "sched_getaffinity", "nanosleep", "clock_nanosleep", "clock_gettime", "getrandom",
			"epoll_create1", "epoll_ctl", "epoll_pwait", "eventfd2", "rseq", "set_robust_list",
		},
		NamesWithCondtions: []seccomp.NameWithConditions{
			{Name: "clone", Conditions: first(seccomp.BitsSet, unix.CLONE_THREAD)},  // threads, not processes
			{Name: "tgkill", Conditions: first(seccomp.Equal, uint64(os.Getpid()))}, // signals to itself alone
		},
	}
	// A filter cannot read clone3's flags. Told that it does not exist, the C library uses clone.
	absent := seccomp.SyscallGroup{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}}
	return seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{absent, allowed}}
}
