// Package about is the About screen.
package about

import (
	"fyne.io/fyne/v2"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject { return look.Column(look.Gap) }
