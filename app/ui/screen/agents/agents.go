// Package agents is the screen that adds Gatehouse to MCP clients.
package agents

import (
	"fyne.io/fyne/v2"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject { return look.Column(0) }

// ShowChecks opens a sheet with the doctor's checks.
func ShowChecks(*screen.Env) {}
