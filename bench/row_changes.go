package main

import (
	"bytes"
	"errors"
	"regexp"
	"syscall"
	"time"

	"gatehouse/internal/xtest"
)

// The first changes fill the window's list and the caches, and the rest must add nothing.
const firstChanges, moreChanges = 2_000, 10_000

var changesRow = afterChanges("changes", "goroutines", unit{"", 1}, func(a aftermath) float64 { return a.goroutines })

var changesMemoryRow = afterChanges("changes-memory", "PSS", mebibytes, func(a aftermath) float64 { return a.memory })

// An aftermath is what an app holds once the changes are over.
type aftermath struct{ memory, goroutines float64 }

// aftermaths keeps each run by its number of changes, since one takes a minute and serves both rows.
var aftermaths = map[int]aftermath{}

func afterChanges(name, what string, unit unit, figure func(aftermath) float64) row {
	return row{
		name: name, work: "the tray app with Activity open, after many starts and ends of tasks: " + what + ", in one run",
		ours: "10,000 more", peer: "2,000 changes", unit: unit, atMost: 1.1,
		available: xtest.Available, mostRounds: 1,
		setUp: onDesk(func(d *desk) (ours, peer side, err error) {
			after := func(changes int) side {
				return func() (_ float64, err error) {
					left, known := aftermaths[changes]
					if !known {
						if left, err = d.change(changes); err != nil {
							return 0, err
						}
						aftermaths[changes] = left
					}
					return figure(left), nil
				}
			}
			return after(firstChanges + moreChanges), after(firstChanges), nil
		}),
	}
}

func (d *desk) change(changes int) (left aftermath, err error) {
	var stderr bytes.Buffer
	command := d.app("gatehouse-tray")
	command.Stderr = &stderr
	app, err := d.startApp(command)
	if err != nil {
		return left, err
	}
	defer app.quit()
	if err := d.openActivity(); err != nil {
		return left, err
	}
	if err := d.runTasks(changes / 2); err != nil {
		return left, err
	}
	time.Sleep(idleSpell)
	if left.memory, err = settledMemory(app.command, 1); err != nil {
		return left, err
	}
	left.goroutines, err = goroutines(app, &stderr)
	return left, err
}

func (d *desk) openActivity() error {
	if err := d.await("the window", func() bool {
		window := d.Find("Gatehouse")
		return window != nil && window.Active()
	}); err != nil {
		return err
	}
	time.Sleep(time.Second)
	_, err := d.Try("xdotool", "key", "ctrl+2")
	return err
}

func (d *desk) runTasks(count int) error {
	agent, err := connect(d.gatehouse())
	if err != nil {
		return err
	}
	defer agent.close()
	for range count {
		if err := errors.Join(agent.call("fetch", object{"url": d.site}, nil), agent.call("task_end", object{}, nil)); err != nil {
			return err
		}
	}
	return nil
}

// goroutines ends the app with SIGQUIT, at which any Go program lists them.
func goroutines(app trayApp, stderr *bytes.Buffer) (float64, error) {
	if err := app.command.Process.Signal(syscall.SIGQUIT); err != nil {
		return 0, err
	}
	app.close()
	return float64(len(regexp.MustCompile(`(?m)^goroutine [1-9]`).FindAll(stderr.Bytes(), -1))), nil
}
