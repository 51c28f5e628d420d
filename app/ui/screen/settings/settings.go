// Package settings is the Settings screen.
package settings

import (
	"fyne.io/fyne/v2"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject { return look.Column(look.Gap) }
