package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/app/launch"
)

// Run hosts the core and shows it until the person quits, a signal comes or the core
// ends. It must be called on the main goroutine.
func Run(args []string) error {
	// This comes before the core, since a client joins that as soon as its socket is open.
	if err := checkDisplay(); err != nil {
		return fmt.Errorf("there is no display to ask questions on (%w): run `gatehouse serve` to answer them in a terminal", err)
	}
	ctx, quit := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer quit()

	byHand, news := !slices.Contains(args, launch.BackgroundFlag), newInbox()
	c, err := startCore(byHand, news)
	if err != nil {
		// A client that started us needs no window: it joins the other core, or reports the error.
		if byHand {
			explain(ctx, err)
		}
		return err
	}
	defer c.Close()
	defer c.Watch(news.wake)()
	go func() {
		<-c.Done()
		quit()
	}()
	newShell(newApp(), hosted{c}, news, time.Now).run(ctx)
	return nil
}

func startCore(byHand bool, news *inbox) (*core.Core, error) {
	h, err := home.Find()
	if err != nil {
		return nil, err
	}
	worker, found := launch.Beside("gatehouse")
	if !found {
		return nil, errors.New("the program gatehouse, which runs scripts, is missing: keep it in the same folder as gatehouse-tray")
	}
	if byHand {
		launch.NoteEnvironment(h)
	}
	return core.Start(core.Options{Home: h, Worker: worker, Approver: true, TakeOver: byHand, Notice: news.notice})
}

// explain shows why the core did not start, until the person closes the window.
func explain(ctx context.Context, err error) {
	title, message := "Gatehouse could not start", err.Error()
	if errors.Is(err, core.ErrRunning) {
		title = "Gatehouse is already running"
		message = "Look for its icon in the tray, or for “gatehouse serve” in a terminal. To start afresh, quit that one first."
	}
	app := newApp()
	window := newMessageWindow(app, title, message)
	window.SetMaster()
	window.Show()
	runUntil(ctx, app, func(context.Context) {})
}

// hosted is the core as the screens see it.
type hosted struct{ *core.Core }

func (h hosted) State() (stopped bool, tasks int) {
	status := h.Status()
	return status.Stopped, status.Tasks
}
