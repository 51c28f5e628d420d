package browsertest

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// A Process is one of those that run on the machine.
type Process struct {
	ID, Parent int
	Program    string // up to the first space
	Command    string
}

// Running lists the machine's processes, without those that have ended and wait to be collected.
func Running(t testing.TB) (all []Process) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("processes are listed with ps")
	}
	table, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,ppid=,state=,command=").Output()
	if err != nil {
		t.Fatalf("ps: %v", err)
	}
	for line := range strings.Lines(string(table)) {
		p, state := Process{Command: line}, ""
		if _, err := fmt.Sscan(line, &p.ID, &p.Parent, &state); err != nil {
			t.Fatalf("read the line %q of ps: %v", line, err)
		}
		if fields := strings.Fields(line); len(fields) > 3 {
			p.Program = fields[3]
		}
		if state[0] != 'Z' && state[0] != 'X' {
			all = append(all, p)
		}
	}
	return all
}

// Under returns the processes that were told to write somewhere below dir, and all of their descendants.
func Under(t testing.TB, dir string) (found []Process) {
	t.Helper()
	all, known := Running(t), map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range all {
			if !known[p.ID] && (known[p.Parent] || strings.Contains(p.Command, dir+"/")) {
				found, known[p.ID], grew = append(found, p), true, true
			}
		}
	}
	return found
}

// Left returns those of the processes that still run.
func Left(t testing.TB, processes []Process) (left []Process) {
	t.Helper()
	for _, now := range Running(t) {
		for _, then := range processes {
			if now.ID == then.ID {
				left = append(left, now)
			}
		}
	}
	return left
}
