package ui

import (
	"fyne.io/fyne/v2"

	"gatehouse/assets"
)

var (
	appIcon     = fyne.NewStaticResource("app.png", assets.App)
	idleIcon    = fyne.NewStaticResource("idle.png", assets.Idle)
	workingIcon = fyne.NewStaticResource("working.png", assets.Working)
	waitingIcon = fyne.NewStaticResource("waiting.png", assets.Waiting)
	stoppedIcon = fyne.NewStaticResource("stopped.png", assets.Stopped)
)

// status is all that the tray, or the window in its place, shows.
type status struct {
	stopped        bool
	tasks, waiting int
	notices        int
}

func (s status) icon() fyne.Resource {
	switch {
	case s.waiting > 0:
		return waitingIcon
	case s.stopped:
		return stoppedIcon
	case s.tasks > 0:
		return workingIcon
	default:
		return idleIcon
	}
}

func (s status) String() string {
	switch {
	case s.stopped:
		return "Stopped: agents can do nothing"
	case s.tasks > 0:
		return count(s.tasks, "task") + " running"
	default:
		return "No task is running"
	}
}

func (s status) noticesLabel() string { return "Read " + count(s.notices, "notice") + "…" }

// switchLabel names what stops everything, or undoes that.
func (s status) switchLabel() string {
	if s.stopped {
		return "Resume"
	}
	return "Stop everything"
}

// actions are what the person can do from the tray.
type actions struct{ stop, resume, raise, readNotices, quit func() }

// flip is the action behind switchLabel. It is bound to the state that was shown, so a
// late click on "Stop everything" never resumes.
func (a actions) flip(s status) func() {
	if s.stopped {
		return a.resume
	}
	return a.stop
}
