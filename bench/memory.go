package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// memoryMeasure names what treeMemory adds up. PSS shares a page out among the
// processes that map it; RSS counts it in each, and so overstates a tree.
func memoryMeasure() string {
	if runtime.GOOS == "linux" {
		return "PSS"
	}
	return "RSS"
}

// A process is one of those that run on the machine.
type process struct {
	id, parent int
	bytes      func() (int64, error)
}

// treeMemory returns the bytes that a process and all below it use, and their count.
func treeMemory(root int) (size int64, count int, err error) {
	all, err := tree(root)
	for _, p := range all {
		own, err := p.bytes()
		if err != nil {
			return 0, 0, fmt.Errorf("read the memory of process %d: %w", p.id, err)
		}
		size += own
	}
	return size, len(all), err
}

// tree returns a process and all below it.
func tree(root int) (found []process, err error) {
	list := listWithPS
	if runtime.GOOS == "linux" {
		list = listProc
	}
	all, err := list()
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		for _, p := range all {
			switch queue[0] {
			case p.parent:
				queue = append(queue, p.id)
			case p.id:
				found = append(found, p)
			}
		}
	}
	return found, err
}

func listProc() (all []process, err error) {
	dirs, err := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		status := filepath.Join(dir, "status")
		id, errID := procNumber(status, "Pid")
		parent, errParent := procNumber(status, "PPid")
		if errID != nil || errParent != nil {
			continue // it has just ended
		}
		all = append(all, process{int(id), int(parent), func() (int64, error) {
			kibibytes, err := procNumber(filepath.Join(dir, "smaps_rollup"), "Pss")
			return kibibytes << 10, err
		}})
	}
	return all, err
}

func procNumber(file, key string) (number int64, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(text, []byte("\n"+key+":"))
	_, err = fmt.Sscan(string(rest), &number)
	return number, err
}

func listWithPS() (all []process, err error) {
	table, err := exec.Command("ps", "-A", "-o", "pid=,ppid=,rss=").Output()
	if err != nil {
		return nil, fmt.Errorf("list the processes with ps: %w", err)
	}
	for line := range strings.Lines(string(table)) {
		var p process
		var kibibytes int64
		if _, err := fmt.Sscan(line, &p.id, &p.parent, &kibibytes); err != nil {
			return nil, fmt.Errorf("read the line %q of ps: %w", line, err)
		}
		p.bytes = func() (int64, error) { return kibibytes << 10, nil }
		all = append(all, p)
	}
	return all, nil
}
