package shell

import (
	"context"

	"fyne.io/fyne/v2"

	"gatehouse/app/connect"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// stopOrResume is bound to the state that was shown, so a late click on "Stop everything" never resumes.
func (s *Shell) stopOrResume(shown status) (label string, action func()) {
	if shown.stopped {
		return say.Text("Resume"), func() { s.do(s.core.Resume, func() {}) }
	}
	return say.Text("Stop everything"), func() { s.do(s.core.StopEverything, s.offerToDisconnect) }
}

// do does work off the UI thread, and then runs after on it. A failure opens the window on a notice.
func (s *Shell) do(work func() error, after func()) {
	go func() {
		err := work()
		s.desktop.OnUI(func() {
			if err != nil {
				s.inbox.Notice(err.Error())
				s.Open("", "")
			}
			after()
		})
	}()
}

// front opens the window, and returns what shows a sheet in it.
func (s *Shell) front() *screen.Env {
	s.Open("", "")
	return s.window.env
}

func (s *Shell) offerToDisconnect() {
	var dismiss func()
	dismiss = s.front().Sheet(screen.Narrow, say.Text("Everything is stopped"), look.Column(look.Gap,
		look.Text(say.Text("Every task has ended, and agents can do nothing until you resume.")),
		look.Text(say.Text("If you fear that an account is at risk, disconnect them all too. You would have to connect each again.")).In(look.ColorMuted)),
		look.Primary(say.Text("Keep accounts"), func() { dismiss() }),
		look.Danger(say.Text("Disconnect all accounts"), func() {
			dismiss()
			s.disconnect()
		}))
}

// disconnect goes on if the window is closed meanwhile, and opens it again for the outcome.
func (s *Shell) disconnect() {
	dismiss := s.front().Sheet(screen.Narrow, say.Text("Disconnecting accounts…"), look.Text(say.Text("Gatehouse asks each service to revoke its access.")))
	go func() {
		removals, err := s.core.DisconnectAll(context.Background())
		s.desktop.OnUI(func() {
			dismiss()
			s.showRemovals(removals, err)
		})
	}()
}

func (s *Shell) showRemovals(removals []connect.Removal, err error) {
	title, body := say.Text("Accounts are disconnected"), look.Column(look.Gap)
	if err != nil {
		title = say.Text("Not every account is disconnected")
		body.Add(look.Banner(look.Bad, err.Error()))
	}
	var rows []fyne.CanvasObject
	for _, removal := range removals {
		rows = append(rows, removalRow(removal))
	}
	if len(rows) > 0 {
		body.Add(look.List(rows...))
	} else if err == nil {
		body.Add(look.Text(say.Text("No account was connected.")))
	}
	var dismiss func()
	dismiss = s.front().Sheet(screen.Narrow, title, body, look.Primary(say.Text("Close"), func() { dismiss() }))
}

func removalRow(r connect.Removal) fyne.CanvasObject {
	words, badge := look.Column(look.Tight, look.Strong(r.Service).Line()), look.Badge(look.Caution, say.Text("Not revoked"))
	switch {
	case r.Revoked:
		badge = look.Badge(look.Good, say.Text("Revoked"))
	case r.HadKey:
		words.Add(look.Note(say.Text("Its key works until you revoke it at the service.")))
	default:
		words.Add(look.Note(say.Text("Revoke its access in your account's settings at the service.")))
		if r.Failed() {
			words.Add(look.Note(r.NotRevoked.Error()))
		}
	}
	return look.Row(words, badge)
}
