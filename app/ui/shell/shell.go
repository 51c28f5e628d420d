// Package shell is the tray's icon and menu, and the main window around the screens. It
// keeps both in step with the core, and needs no real desktop.
package shell

import (
	"context"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"

	"gatehouse/app/ask"
	"gatehouse/app/core"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/question"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/settings"
	"gatehouse/app/ui/screen/welcome"
	"gatehouse/internal/say"
)

const (
	// rest is the least time between two looks at the core, and so between two menus.
	rest = 300 * time.Millisecond
	// settle is how long all must be quiet before memory is given back.
	settle = time.Second
	// stale is when to look again unasked, since a new day's spend comes with no change in the core.
	stale = time.Minute
)

// Desktop is what the shell needs of the system.
type Desktop struct {
	App fyne.App
	// Tray is nil where there cannot be one.
	Tray   *Tray
	Notify func(*fyne.Notification)
	// HearKeys offers a shown window's keys to hear, which reports whether it took one, before the focused widget gets them.
	HearKeys func(window fyne.Window, hear func(fyne.KeyName, fyne.KeyModifier) bool)
	// OnUI runs a function on the UI thread.
	OnUI func(func())
	// FreeMemory gives back to the system what is no longer used.
	FreeMemory func()
	// Doze may slow the UI thread until ctx ends. It is called while nothing is on screen.
	Doze func(ctx context.Context)
	Quit func()
}

// Shell shows a core. But for Follow, its methods belong to the UI thread.
type Shell struct {
	desktop   Desktop
	core      *core.Core
	inbox     *Inbox
	questions dialogs
	build     func(screen.Name) screen.Builder

	now     status
	noTray  bool
	variant look.Variant
	last    screen.Name // where the window opens
	window  *window     // nil while it is closed
	wasOpen bool        // since memory was last freed
	worked  atomic.Bool // a task has run since then
}

// dialogs is what the shell needs of question.Windows.
type dialogs interface {
	Follow(context.Context)
	Raise()
}

// New returns a shell that shows nothing yet. The app's theme must be that of look.System.
func New(desktop Desktop, c *core.Core, inbox *Inbox) *Shell {
	return &Shell{
		desktop: desktop, core: c, inbox: inbox, build: builder, last: screen.Activity,
		questions: question.NewWindows(desktop.App, c.Questions(), desktop.Notify),
	}
}

// Follow shows each change until ctx ends, beginning with the window if open is set.
func (s *Shell) Follow(ctx context.Context, open bool) {
	ui := &screen.Env{Context: ctx, OnUI: s.desktop.OnUI}
	changed, stop := s.core.Changes()
	defer stop()
	defer s.core.Questions().Watch(func(ask.Event) { s.inbox.wake() })()
	first, variant := welcome.Due(s.core), settings.Variant(s.core)
	ui.Do(func() {
		if s.useTheme(variant); first {
			s.last = screen.Welcome
		}
	})
	var now status
	update := func() bool {
		now = s.read(ctx, now)
		variant := settings.Variant(s.core)
		// Waiting keeps a flood of changes from queuing up ahead of the person's click.
		next, closed := now, make(chan bool, 1)
		ui.Do(func() {
			s.useTheme(variant)
			s.show(next)
			closed <- s.window == nil
		})
		return ctx.Err() == nil && <-closed
	}
	closed := update()
	if open {
		ui.Do(func() { s.Open("", "") })
	}
	// The dialogs begin last, so that the window never opens over one.
	go s.questions.Follow(ctx)
	for ; ctx.Err() == nil; closed = update() {
		s.wait(ui, changed, now.running+now.waiting > 0, closed)
	}
}

// wait returns when it is time for another look. If the core stays idle meanwhile, it frees
// what tasks have used or, with the window closed, all that it can, and dozes.
func (s *Shell) wait(ui *screen.Env, changed <-chan struct{}, busy, closed bool) {
	ctx, wake := context.WithTimeout(ui.Context, stale)
	defer wake()
	select {
	case <-ctx.Done():
	case <-time.After(rest):
	}
	if busy {
		s.worked.Store(true)
	} else {
		defer time.AfterFunc(settle, func() {
			if worked := s.worked.Swap(false); closed {
				ui.Do(s.dropFonts)
				s.desktop.FreeMemory()
				s.desktop.Doze(ctx)
			} else if worked {
				debug.FreeOSMemory()
			}
		}).Stop()
	}
	select {
	case <-changed:
	case <-s.inbox.changed:
	case <-ctx.Done():
	}
}

// dropFonts frees what the window has left in Fyne's caches, which only a new theme empties.
func (s *Shell) dropFonts() {
	if s.wasOpen && s.window == nil {
		s.wasOpen = false
		s.desktop.App.Settings().SetTheme(look.Theme(s.variant))
	}
}

func (s *Shell) useTheme(variant look.Variant) {
	if variant != s.variant {
		s.variant = variant
		s.desktop.App.Settings().SetTheme(look.Theme(variant))
	}
}

func (s *Shell) show(next status) {
	fresh := len(next.notices) > 0 && !slices.Contains(s.now.notices, next.notices[0])
	s.now, s.noTray = next, s.desktop.Tray == nil || s.inbox.noTray.Load()
	if s.desktop.Tray != nil {
		s.desktop.Tray.show(next, s)
	}
	switch w := s.window; {
	case w == nil && s.noTray:
		s.Open("", "")
		s.window.standsIn = true
	case w != nil && !s.noTray && w.standsIn && w.Canvas().Overlays().Top() == nil:
		w.Close()
	case w != nil:
		w.show()
	}
	// Notifications may be drawn as markup and on a locked screen, so they quote nothing.
	if fresh && s.window == nil {
		s.desktop.Notify(fyne.NewNotification(say.Text("Gatehouse has a notice"), say.Text("Open Gatehouse to read it.")))
	}
	s.showIfWanted()
}

// showIfWanted opens the window for another launch. An agent can pose as one, so it waits
// while a question does, and leaves nothing focused for the person's typing to press.
func (s *Shell) showIfWanted() {
	if len(s.core.Questions().Waiting()) == 0 && s.inbox.wanted.Swap(false) {
		if s.window == nil && s.last == screen.Chat {
			s.last = screen.Activity // Chat takes the keyboard once it is ready, and Enter would send what was typed
		}
		s.Open("", "")
		s.window.Canvas().Unfocus()
	}
}

// Open brings the window to the front, on a screen or, for "", where it was.
func (s *Shell) Open(name screen.Name, subject string) {
	if s.window == nil {
		if name == "" {
			name = s.last
		}
		s.window, s.wasOpen = newWindow(s), true
		s.window.open(name, subject)
		s.inbox.wake() // which ends a doze
		s.window.Show()
		s.desktop.HearKeys(s.window.Window, s.window.hear)
		return
	}
	if s.window.standsIn = false; name != "" {
		s.window.open(name, subject)
	}
	s.window.Show()
	s.window.RequestFocus()
}
