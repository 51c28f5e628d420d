package accounts

import (
	"context"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"gatehouse/app/core"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

func (p *page) logins(saved []core.SavedLogin, err error) fyne.CanvasObject {
	var rows []fyne.CanvasObject
	for _, login := range saved {
		rows = append(rows, p.loginRow(login))
	}
	if err != nil {
		rows = append(rows, look.Banner(look.Bad, err.Error()))
	} else if len(rows) == 0 {
		rows = append(rows, look.Note(say.Text("None yet. When you sign in to a site for an agent, you can keep that login for later tasks.")))
	}
	return look.Section(say.Text("Saved logins"), look.List(rows...))
}

func (p *page) loginRow(login core.SavedLogin) fyne.CanvasObject {
	lines := look.Column(look.Tight, look.Strong(login.Name).Line())
	if login.Problem != "" {
		lines.Add(look.Note(say.Text("It cannot be read. Unlock the keychain, or remove it and sign in again.")).In(look.Caution.Text))
	} else {
		lines.Add(look.Note(strings.Join(login.Sites, ", ")).Line())
		lines.Add(look.Note(login.Saved.Local().Format(time.DateOnly) + " · " + usedBy(login.Policies)).Line())
	}
	return look.Row(lines, look.Button(say.Text("Remove…"), func() {
		p.Confirm(say.Text("Remove the login %s?", login.Name),
			say.Text("New tasks start signed out. The site may hold the session open until you sign out there."), say.Text("Remove"), func() {
				p.Act(say.Text("Not removed"), func() error { return p.Core.ForgetLogin(context.WithoutCancel(p.Context), login.Name) }, nil)
			})
	}))
}
