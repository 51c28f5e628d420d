package ui

import (
	"context"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"

	"gatehouse/app/ask"
	"gatehouse/sandbox/guard"
)

// host is what the screens need of the core.
type host interface {
	Questions() *ask.Queue
	// State says whether everything is stopped, and how many tasks run.
	State() (stopped bool, tasks int)
	StopEverything() error
	Resume() error
}

// shell keeps the tray, the status window and the dialog in step with the core.
type shell struct {
	app     fyne.App
	host    host
	inbox   *inbox
	hasTray atomic.Bool
	// These belong to whoever calls look.
	asking, handing *question

	// These belong to the UI thread.
	tray       *tray // nil where there cannot be one
	window     *statusWindow
	windowOpen bool
	unread     int
	dialog     *dialog
	live       *liveWindow // nil while no tab is handed over
	notify     func(*fyne.Notification)
}

// A scene is what should be on screen.
type scene struct {
	status
	hasTray  bool
	question *question
	more     int       // behind that one
	handOver *question // shown beside the dialog, since the person's clicks in it may raise questions
}

func newShell(app fyne.App, h host, in *inbox, now func() time.Time) *shell {
	s := &shell{app: app, host: h, inbox: in, notify: func(*fyne.Notification) {}}
	s.hasTray.Store(true) // until we hear otherwise, so that the window does not flash by
	s.dialog = newDialog(app, h.Questions().Answer, now)
	s.window = newStatusWindow(app, actions{
		stop:        s.inBackground("Gatehouse could not stop everything", h.StopEverything),
		resume:      s.inBackground("Gatehouse could not resume", h.Resume),
		raise:       s.raise,
		readNotices: s.readNotices,
		quit:        app.Quit,
	})
	return s
}

// useTray adds the tray icon and notifications.
func (s *shell) useTray(p panel, notify func(*fyne.Notification)) {
	s.tray, s.notify = &tray{panel: p, actions: s.window.actions}, notify
}

func (s *shell) inBackground(failure string, action func() error) func() {
	return func() {
		go func() {
			if err := action(); err != nil {
				fyne.Do(newMessageWindow(s.app, failure, err.Error()).Show)
			}
		}()
	}
}

func (s *shell) raise() {
	if s.live != nil {
		s.live.window.Show()
		s.live.window.RequestFocus()
	}
	if s.dialog.question != nil {
		s.dialog.window.Show()
		s.dialog.window.RequestFocus()
		s.dialog.disturb()
	}
}

func (s *shell) readNotices() {
	if text := s.inbox.take(); text != "" {
		newMessageWindow(s.app, "Notices from Gatehouse", text).Show()
	}
	s.inbox.wake()
}

// run shows the app until the person quits or ctx ends.
func (s *shell) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	possible, stop := watchPanel(func(present bool) {
		s.hasTray.Store(present)
		s.inbox.wake()
	})
	defer stop()
	if p, ok := s.app.(panel); ok && possible {
		// Sending a notification waits for the desktop, which may be slow to answer.
		s.useTray(p, func(n *fyne.Notification) { go s.app.SendNotification(n) })
		s.tray.show(status{}) // Fyne starts the tray only if it has a menu before it runs
	}
	defer s.host.Questions().Watch(func(ask.Event) { s.inbox.wake() })()
	s.inbox.wake()
	runUntil(ctx, s.app, s.follow)
}

// runUntil runs the app, and work beside it, until the app quits or ctx ends.
func runUntil(ctx context.Context, app fyne.App, work func(context.Context)) {
	ended := make(chan struct{})
	defer close(ended)
	app.Lifecycle().SetOnStarted(func() {
		go func() {
			work(ctx)
			<-ctx.Done()
			select {
			case <-ended:
			default:
				fyne.Do(app.Quit)
			}
		}()
	})
	app.Run()
}

// follow shows each change until ctx ends. The clock runs only while a question is up.
func (s *shell) follow(ctx context.Context) {
	for {
		var tick <-chan time.Time
		if s.asking != nil || s.handing != nil {
			tick = time.After(100 * time.Millisecond)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
			fyne.Do(s.tick)
		case <-s.inbox.changed:
			next, shown := s.look(), make(chan struct{})
			fyne.Do(func() {
				s.show(next)
				close(shown)
			})
			// Waiting keeps a flood of changes from queuing up ahead of the person's click.
			select {
			case <-shown:
			case <-ctx.Done():
			}
		}
	}
}

// look reads the core's state, off the UI thread.
func (s *shell) look() scene {
	waiting := s.host.Questions().Waiting()
	var asked, handed []guard.Question
	for _, q := range waiting {
		if q.Human != nil && q.Human.View != nil {
			handed = append(handed, q)
		} else {
			asked = append(asked, q)
		}
	}
	s.asking, s.handing = oldest(asked, s.asking), oldest(handed, s.handing)
	stopped, tasks := s.host.State()
	return scene{status{stopped, tasks, len(waiting), s.inbox.count()}, s.hasTray.Load(), s.asking, len(asked) - 1, s.handing}
}

// oldest returns the first of the questions, which is prepared unless it is the one shown.
func oldest(waiting []guard.Question, shown *question) *question {
	switch {
	case len(waiting) == 0:
		return nil
	case shown != nil && shown.id == waiting[0].ID:
		return shown
	}
	return prepare(waiting[0])
}

func (s *shell) tick() {
	s.dialog.tick()
	if s.live != nil {
		s.live.tick()
	}
}

func (s *shell) showHandOver(q *question) {
	if s.live != nil && s.live.question != q {
		s.live.close()
		s.live = nil
	}
	if s.live == nil && q != nil {
		s.notify(fyne.NewNotification("An agent needs your hands", "A page waits for you in Gatehouse's window."))
		s.live = openLiveWindow(s.app, q, s.dialog.answer, s.dialog.now)
	}
}

func (s *shell) show(next scene) {
	if s.tray != nil {
		s.tray.show(next.status)
	}
	open := s.tray == nil || !next.hasTray
	if open {
		s.window.show(next.status)
	}
	switch {
	case open && !s.windowOpen:
		s.window.Show()
	case !open && s.windowOpen:
		s.window.Hide()
	}
	s.windowOpen = open

	// Notifications may be drawn as markup and on a locked screen, so they quote nothing.
	if next.notices > 0 && s.unread == 0 {
		s.notify(fyne.NewNotification("Gatehouse has a notice", "Read it from Gatehouse's menu."))
	}
	s.unread = next.notices
	if next.question != nil && s.dialog.question == nil {
		s.notify(fyne.NewNotification("Gatehouse has a question", "Nothing happens until you answer."))
	}
	s.showHandOver(next.handOver)
	s.dialog.show(next.question, next.more)
}
