package accounts

import (
	"fyne.io/fyne/v2"

	"gatehouse/app/connect"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

// ledger stands apart from the accounts: no agent can use it, and nothing paid works without it.
func (p *page) ledger(a connect.Account) fyne.CanvasObject {
	title := say.Text("Fleet ledger")
	enter := func() { p.withService(a.Name, p.connect) }
	card := look.Column(look.Gap)
	switch a.State {
	case connect.Connected:
		remove := func() {
			p.remove(a.Name, title, say.Text("Paid calls are then refused until you store its password again."), func(connect.Removal) string {
				return say.Text("The password still works at the database, until its administrator changes it.")
			})
		}
		card.Add(look.Row(named(title, a.Origins[0]), look.Badge(look.Good, say.Text("Password stored")),
			p.menu(fyne.NewMenuItem(say.Text("Reconnect…"), enter), fyne.NewMenuItem(say.Text("Disconnect…"), remove))))
	case connect.Unknown:
		card.Add(look.Row(named(title, a.Origins[0]), badge(a.State)))
	default:
		card.Add(look.Row(named(title, a.Origins[0]), look.Primary(say.Text("Connect…"), enter)))
		card.Add(look.Text(say.Text("Paid calls are refused until its password is stored.")).In(look.Caution.Text))
	}
	return look.Section(say.Text("Your team's spending"), look.Card(card))
}
