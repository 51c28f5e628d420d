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

// Only one of the two apps runs at a time, so that neither bears a share of the other's libraries.
var idleMemoryRow = row{
	name: "idle-memory", work: "the tray app with no window and no agent: PSS of all its processes",
	ours: "Gatehouse", peer: "bare Fyne app", unit: mebibytes, atMost: 1.3,
	available: xtest.Available,
	setUp: onDesk(func(d *desk) (ours, peer side, err error) {
		startBare := func() (trayApp, error) { return d.startApp(d.app("bare")) }
		return idleApp(d.startIdle), idleApp(startBare), nil
	}),
}

func idleApp(start func() (trayApp, error)) side {
	return func() (float64, error) {
		app, err := start()
		if err != nil {
			return 0, err
		}
		defer app.quit()
		time.Sleep(idleSpell - idleTime)
		return settledMemory(app.command, 1)
	}
}
