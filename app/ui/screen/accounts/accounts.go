// Package accounts is the screen where services, saved logins and the model are connected.
package accounts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/ui/screen"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject { return container.NewStack() }
