package shell

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/assets"
)

// AppIcon stands for Gatehouse, whatever its state.
var AppIcon = fyne.NewStaticResource("app.png", assets.App)

var (
	idleIcon    = fyne.NewStaticResource("idle.png", assets.Idle)
	workingIcon = fyne.NewStaticResource("working.png", assets.Working)
	waitingIcon = fyne.NewStaticResource("waiting.png", assets.Waiting)
	stoppedIcon = fyne.NewStaticResource("stopped.png", assets.Stopped)

	// templates take the menu bar's own colour on macOS. The states that need the person keep theirs.
	templates = map[fyne.Resource]fyne.Resource{
		idleIcon:    theme.NewThemedResource(fyne.NewStaticResource("idle-template.svg", assets.IdleTemplate)),
		workingIcon: theme.NewThemedResource(fyne.NewStaticResource("working-template.svg", assets.WorkingTemplate)),
	}
)

func (s status) icon() fyne.Resource {
	switch {
	case s.waiting > 0:
		return waitingIcon
	case s.stopped:
		return stoppedIcon
	case s.running > 0:
		return workingIcon
	default:
		return idleIcon
	}
}
