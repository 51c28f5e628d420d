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

var changesRow = afterChanges("changes", "goroutines", unit{"", 1}, 1.1, goroutines)

var changesMemoryRow = afterChanges("changes-memory", "PSS", mebibytes, 1.1, func(app trayApp, _ *bytes.Buffer) (float64, error) {
	return settledMemory(app.command, 1)
})

// A reading takes a figure from an app, which writes its errors to stderr.
type reading func(app trayApp, stderr *bytes.Buffer) (float64, error)

func afterChanges(name, what string, unit unit, atMost float64, read reading) row {
	return row{
		name: name, work: "the tray app with Activity open, after many starts and ends of tasks: " + what + ", in one round",
		ours: "10,000 more", peer: "2,000 changes", unit: unit, atMost: atMost,
		available: xtest.Available, mostRounds: 1,
		setUp: onDesk(func(d *desk) (ours, peer side, err error) {
			return d.changing(firstChanges+moreChanges, read), d.changing(firstChanges, read), nil
		}),
	}
}

func (d *desk) changing(changes int, read reading) side {
	return func() (float64, error) {
		var stderr bytes.Buffer
		command := d.app("gatehouse-tray")
		command.Stderr = &stderr
		app, err := d.startApp(command)
		if err != nil {
			return 0, err
		}
		defer app.quit()
		if err := d.openActivity(); err != nil {
			return 0, err
		}
		if err := d.runTasks(changes / 2); err != nil {
			return 0, err
		}
		time.Sleep(idleSpell)
		return read(app, &stderr)
	}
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
