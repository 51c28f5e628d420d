package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"fyne.io/fyne/v2"

	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/app/launch"
	"gatehouse/app/ui/shell"
	"gatehouse/app/ui/translations"
	"gatehouse/internal/panel"
	"gatehouse/internal/say"
)

// Starter is who started the app.
type Starter int

// The starters. Only the person gets the window at once.
const (
	Person Starter = iota
	Login
	Client
)

// panelWait is how long after login a panel may take to appear, before the window stands in for it.
const panelWait = 10 * time.Second

// run is one run of the app.
type run struct {
	starter Starter
	home    home.Home
	inbox   *shell.Inbox

	mu   sync.Mutex // held while a core starts, so that quitting never leaves one open
	core *core.Core
}

// Run hosts the core and shows it until the person quits, a signal comes or the core
// ends. It must be called on the main goroutine.
func Run(starter Starter) error {
	// This comes before the core, since a client joins that as soon as its socket is open.
	if err := checkDisplay(); err != nil {
		return fmt.Errorf("there is no display to ask questions on (%w): run `gatehouse serve` to answer them in a terminal", err)
	}
	r := &run{starter: starter, inbox: shell.NewInbox()}
	if err := translations.Load(); err != nil {
		r.inbox.Notice(err.Error())
	}
	defer r.closeCore()
	ctx, quit := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer quit()

	err := r.startCore(false)
	switch {
	case err == nil:
		r.show(ctx, func(desktop shell.Desktop) { r.follow(ctx, desktop, quit) })
		return nil
	case starter == Client:
		return err // it needs no window: it joins the other core, or reports the error
	case errors.Is(err, core.ErrRunning):
		var rival *core.Rival
		if rival, err = core.FindRival(ctx, r.home); err == nil {
			defer rival.Close()
			return r.meet(ctx, rival, quit)
		}
	}
	desktop := newDesktop(false)
	runUntil(ctx, desktop.App, func() { shell.ShowFailure(desktop, err) })
	return err
}

// meet raises a tray app that is running already, or offers to take over from a headless core.
func (r *run) meet(ctx context.Context, rival *core.Rival, quit func()) error {
	if rival.Window {
		if r.starter != Person {
			return nil
		}
		return rival.Show(ctx)
	}
	r.show(ctx, func(desktop shell.Desktop) {
		shell.OfferTakeOver(desktop, rival.Host, func() error {
			if err := rival.End(ctx); err != nil {
				return err
			}
			return r.startCore(true) // a client may have started a background core in between
		}, func() { r.follow(ctx, desktop, quit) })
	})
	return nil
}

func (r *run) startCore(takeOver bool) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.home, err = home.Find(); err != nil {
		return err
	}
	worker, found := launch.Beside("gatehouse")
	if !found {
		return errors.New(say.Text("The program gatehouse, which runs scripts, is missing. Keep it in the same folder as gatehouse-tray."))
	}
	if r.starter != Client {
		launch.NoteEnvironment(r.home)
	}
	r.core, err = core.Start(core.Options{
		Home: r.home, Worker: worker, Approver: true, TakeOver: takeOver, Notice: r.inbox.Notice, Show: r.inbox.Show,
	})
	return err
}

func (r *run) closeCore() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.core != nil {
		r.core.Close()
	}
}

// show runs the app with its tray, and calls begin on the UI thread once it is up.
func (r *run) show(ctx context.Context, begin func(shell.Desktop)) {
	var grace time.Duration
	if r.starter == Login {
		grace = panelWait
	}
	possible, stop := panel.Watch(grace, r.inbox.HasTray)
	defer stop()
	desktop := newDesktop(possible)
	runUntil(ctx, desktop.App, func() { begin(desktop) })
}

// follow shows the core, and quits if that ends.
func (r *run) follow(ctx context.Context, desktop shell.Desktop, quit func()) {
	go shell.New(desktop, r.core, r.inbox).Follow(ctx, r.starter == Person)
	go func() {
		<-r.core.Done()
		quit()
	}()
}

// runUntil runs the app until it quits or ctx ends.
func runUntil(ctx context.Context, app fyne.App, begin func()) {
	stop := func() bool { return false }
	app.Lifecycle().SetOnStarted(func() {
		stop = context.AfterFunc(ctx, func() { fyne.Do(app.Quit) })
		begin()
	})
	app.Run()
	stop()
}
