// Package welcome is the screen of the first start.
package welcome

import (
	"fyne.io/fyne/v2"

	"gatehouse/app/core"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject { return look.Column(0) }

// Due reports whether the person has yet to finish or dismiss the welcome.
func Due(*core.Core) bool { return true }
