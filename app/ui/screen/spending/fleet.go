package spending

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/budget"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// fleet is read apart from the rest, which must not wait for the network.
func fleet(env *screen.Env) fyne.CanvasObject {
	holder := container.NewStack(look.Card(look.Note(say.Text("Loading…"))))
	var again func()
	again = screen.Follow(env, env.Core.FleetToday, func(rows []budget.Row, err error) {
		card := look.Column(6)
		if err != nil {
			card.Add(look.Text(say.Text("Paid calls are refused until the fleet's ledger answers. Free work goes on.")).In(look.Caution.Text))
			card.Add(look.Note(err.Error()))
			card.Add(look.Beside(look.Button(say.Text("Try again"), again), look.Button(say.Text("Accounts"), func() { env.Open(screen.Accounts, "") })))
		} else if len(rows) > 0 {
			card.Add(look.Column(look.Tight, look.Note(say.Text("Today (UTC), the whole fleet")).Line(), look.Title(reading(rows[0])).Line()))
			card.Add(look.Meter(fraction(rows[0])))
			own, _ := env.Core.Settings().LedgerAddress() // without one, no row is marked
			for _, row := range rows[1:] {
				if row.Member == own.Member {
					row.Member = say.Text("%s (you)", row.Member)
				}
				card.Add(look.Row(look.Text(row.Member).Line(), look.Strong(row.Spent.About()).Word()))
			}
		}
		look.Fill(holder, look.Card(card))
	})
	return holder
}
