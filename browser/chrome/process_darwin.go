package chrome

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// dieWithParent has no means on macOS. Chrome ends by itself when its pipe closes.
func dieWithParent(*syscall.SysProcAttr) {}

func systemFlags() []string { return nil }

// ps returns one column for each of the chosen processes.
func ps(column string, choice ...string) map[int]string {
	table, _ := exec.Command("/bin/ps", append(choice, "-ww", "-o", "pid=", "-o", column+"=")...).Output()
	values := map[int]string{}
	for line := range strings.Lines(string(table)) {
		first, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id, err := strconv.Atoi(first); err == nil {
			values[id] = strings.TrimSpace(value)
		}
	}
	return values
}

func commandLines() map[int]string { return ps("command", "-x") }

func (f family) memory() (size int64) {
	for _, resident := range ps("rss", "-x", "-g", strconv.Itoa(f.group)) {
		kibibytes, _ := strconv.ParseInt(resident, 10, 64)
		size += kibibytes << 10
	}
	return size
}
