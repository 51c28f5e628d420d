// Package ui starts the tray app on a real desktop. It and the packages below it are the
// only ones that draw. They show the core's state and call it, and decide nothing.
package ui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	_ "gatehouse/app/ui/clocale" // runs before Fyne is initialised
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/shell"
	"gatehouse/internal/panel"
	"gatehouse/internal/version"
)

// newApp repeats what FyneApp.toml says, since only a packaged app carries that file.
func newApp() fyne.App {
	const id = "app.gatehouse.Gatehouse"
	app.SetMetadata(fyne.AppMetadata{
		ID: id, Name: "Gatehouse", Version: version.Version, Icon: shell.AppIcon,
		Migrations: map[string]bool{"fyneDo": true},
	})
	a := app.NewWithID(id)
	// Fyne leaves its preferences file empty until something is set, then logs an error at each start.
	a.Preferences().SetInt("version", 1)
	// At a quit Fyne queues a last save of that file for a loop that is ending, and now and then waits for it for ever.
	if lifecycle, ok := a.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); ok {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
	a.Settings().SetTheme(look.Theme(look.System))
	return a
}

// newDesktop returns the real desktop, with a tray if one is possible.
func newDesktop(trayPossible bool) shell.Desktop {
	a := newApp()
	// Fyne quits with its last window. This one is never shown, and so is never really made.
	a.NewWindow("")
	desktop := shell.Desktop{
		App: a, Notify: func(*fyne.Notification) {}, HearKeys: hearKeys, OnUI: fyne.Do,
		FreeMemory: freeMemory, Doze: doze, Quit: a.Quit,
	}
	if tray, ok := a.(shell.Panel); ok && trayPossible {
		desktop.Tray = shell.NewTray(tray, a.Quit)
		// Sending a notification waits for the desktop, which may be slow to answer.
		desktop.Notify = func(n *fyne.Notification) { go notify(a, n) }
	}
	return desktop
}

// notify stays silent on a desktop that shows no notifications, where Fyne would log an error for each.
func notify(a fyne.App, n *fyne.Notification) {
	if panel.Notifies(context.Background()) {
		a.SendNotification(n)
	}
}
