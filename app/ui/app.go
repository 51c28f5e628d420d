// Package ui is the tray app: the icon, its menu and the dialogs. It is the only package
// that draws. Its screens show the core's state and call it, and decide nothing.
package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	_ "gatehouse/app/ui/clocale" // runs before Fyne is initialised
	"gatehouse/internal/version"
)

// newApp repeats what FyneApp.toml says, since only a packaged app carries that file.
func newApp() fyne.App {
	const id = "app.gatehouse.Gatehouse"
	app.SetMetadata(fyne.AppMetadata{
		ID: id, Name: "Gatehouse", Version: version.Version, Icon: appIcon,
		Migrations: map[string]bool{"fyneDo": true},
	})
	a := app.NewWithID(id)
	// Fyne leaves its preferences file empty until something is set, then logs an error at each start.
	a.Preferences().SetInt("version", 1)
	a.Settings().SetTheme(newLook())
	return a
}
