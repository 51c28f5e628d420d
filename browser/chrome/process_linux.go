package chrome

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

func systemFlags() []string {
	// Pages crash when shared memory runs out, and a container often has only 64 MiB.
	var shared syscall.Statfs_t
	if syscall.Statfs("/dev/shm", &shared) != nil || shared.Bavail*uint64(shared.Bsize) < 1<<30 {
		return []string{"--disable-dev-shm-usage"}
	}
	return nil
}

func processIDs() (ids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// commandLines joins arguments by spaces, as Chrome itself does with its own.
func commandLines() map[int]string {
	lines := map[int]string{}
	for _, id := range processIDs() {
		if line, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id)); err == nil {
			lines[id] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return lines
}

// memory reads the kernel's counters, which unlike PSS cost nothing to read, and
// can be read for a process in Chrome's sandbox.
func (f family) memory() (size int64) {
	for _, id := range processIDs() {
		if group, err := syscall.Getpgid(id); err != nil || group != f.group {
			continue
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
		for line := range strings.Lines(string(status)) {
			if key, value, _ := strings.Cut(line, ":"); key == "RssAnon" || key == "RssShmem" || key == "VmSwap" {
				kibibytes, _ := strconv.ParseInt(strings.Trim(value, " \tkB\n"), 10, 64)
				size += kibibytes << 10
			}
		}
	}
	return size
}
