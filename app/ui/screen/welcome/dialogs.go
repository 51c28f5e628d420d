package welcome

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"gatehouse/app/ask"
	"gatehouse/app/ui/question"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// askInDialogs puts the demo's questions in the real dialogs, and closes those when ctx ends.
func askInDialogs(ctx context.Context, env *screen.Env, queue *ask.Queue) {
	app, made := &guestApp{App: fyne.CurrentApp()}, make(chan *question.Windows, 1)
	env.OnUI(func() { made <- question.NewWindows(app, queue, func(*fyne.Notification) {}) })
	select {
	case windows := <-made:
		windows.Follow(ctx)
	case <-ctx.Done():
	}
	env.OnUI(app.leave)
}

// guestApp lends the app to a second set of dialogs. The first set must keep its hook for
// entering the foreground, which stops a stray click from approving a real question.
type guestApp struct {
	fyne.App
	windows []fyne.Window
	restore func()
}

// NewWindow implements fyne.App.
func (g *guestApp) NewWindow(title string) fyne.Window {
	window := g.App.NewWindow(say.Text("The demo") + " · " + title)
	g.windows = append(g.windows, window)
	return window
}

// Lifecycle implements fyne.App.
func (g *guestApp) Lifecycle() fyne.Lifecycle { return sharedLifecycle{g.App.Lifecycle(), g} }

func (g *guestApp) leave() {
	if g.restore != nil {
		g.restore()
	}
	for _, window := range g.windows {
		if slices.Contains(g.Driver().AllWindows(), window) {
			window.Close()
		}
	}
}

type sharedLifecycle struct {
	fyne.Lifecycle
	guest *guestApp
}

// SetOnEnteredForeground adds to the present hook. If that cannot be read, it is left alone.
func (s sharedLifecycle) SetOnEnteredForeground(hook func()) {
	readable, ok := s.Lifecycle.(interface{ OnEnteredForeground() func() })
	if !ok {
		return
	}
	own := readable.OnEnteredForeground()
	s.guest.restore = func() { s.Lifecycle.SetOnEnteredForeground(own) }
	s.Lifecycle.SetOnEnteredForeground(func() {
		if own != nil {
			own()
		}
		hook()
	})
}
