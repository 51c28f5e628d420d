package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gatehouse/internal/xtest"
)

// idleSpell is how long an app is left alone to count as idle, and how long it is then watched.
const idleSpell = 5 * time.Second

var idleCPURow = row{
	name: "idle-cpu", work: fmt.Sprintf("processor time of the idle tray app, in %v", idleSpell),
	ours: "Gatehouse", peer: "a whole core", unit: milliseconds, atMost: 0.01,
	available: xtest.Available,
	setUp: onDesk(func(d *desk) (ours, peer side, err error) {
		tray, err := d.startIdle()
		if err != nil {
			return nil, nil, err
		}
		d.onClose(tray.quit)
		time.Sleep(idleSpell)
		ours = func() (float64, error) {
			before, err := treeTime(tray.command.Process.Pid)
			if err != nil {
				return 0, err
			}
			time.Sleep(idleSpell)
			after, err := treeTime(tray.command.Process.Pid)
			return (after - before).Seconds(), err
		}
		return ours, func() (float64, error) { return idleSpell.Seconds(), nil }, nil
	}),
}

// treeTime adds up how long the threads of a process, and of all below it, have run.
func treeTime(root int) (sum time.Duration, err error) {
	all, err := tree(root)
	for _, p := range all {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.id))
		for _, thread := range threads {
			var ran time.Duration
			text, _ := os.ReadFile(thread) // the next line finds it empty
			if _, err := fmt.Sscan(string(text), &ran); err != nil {
				return 0, fmt.Errorf("read %s: %w", thread, err)
			}
			sum += ran
		}
	}
	return sum, err
}

var idleMemoryRow = whenIdle("idle-memory", "PSS of all its processes", func(app trayApp) (float64, error) {
	return settledMemory(app.command, 1)
})

// The idle app lets go of its program's pages, which lowers its PSS. This row leaves out all that is a file's.
var idleHeapRow = whenIdle("idle-heap", "the memory that is no file's", func(app trayApp) (float64, error) {
	time.Sleep(idleTime)
	size, err := procNumber(fmt.Sprintf("/proc/%d/smaps_rollup", app.command.Process.Pid), "Anonymous")
	return float64(size << 10), err
})

// Only one of the two apps runs at a time, so that neither bears a share of the other's libraries.
func whenIdle(name, what string, read func(trayApp) (float64, error)) row {
	idle := func(start func() (trayApp, error)) side {
		return func() (float64, error) {
			app, err := start()
			if err != nil {
				return 0, err
			}
			defer app.quit()
			time.Sleep(idleSpell - idleTime)
			return read(app)
		}
	}
	return row{
		name: name, work: "the tray app with no window and no agent: " + what,
		ours: "Gatehouse", peer: "bare Fyne app", unit: mebibytes, atMost: 1.3,
		available: xtest.Available, mostRounds: 3,
		setUp: onDesk(func(d *desk) (ours, peer side, err error) {
			return idle(d.startIdle), idle(func() (trayApp, error) { return d.startApp(d.app("bare")) }), nil
		}),
	}
}
