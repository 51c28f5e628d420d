// Package activity is the screen that shows what tasks have asked, done and been refused.
package activity

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/ui/screen"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject { return container.NewStack() }

// ReviewFiles opens the review of a task's files.
func ReviewFiles(env *screen.Env, taskID string) { env.Open(screen.Activity, taskID) }
