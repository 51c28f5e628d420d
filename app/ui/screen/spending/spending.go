// Package spending is the screen that shows what agents have spent.
package spending

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/ui/screen"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject { return container.NewStack() }
