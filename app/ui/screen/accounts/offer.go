package accounts

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/config"
	"gatehouse/app/connect"
	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// choice is the tick boxes of one policy.
type choice struct {
	*connect.Offer
	add   *widget.Check
	share []*widget.Check // for each of the offer's peers
}

// offer asks which policies get a service. The title may be empty.
func (p *page) offer(service *policies.Service, title string) {
	title = cmp.Or(title, service.Title)
	var offers []*connect.Offer
	p.Act(title, func() error {
		offers = connect.Offers(p.Core.Home(), service)
		return nil
	}, func() {
		if len(offers) == 0 {
			p.Tell(title, say.Text("There is no other policy to add it to."))
			return
		}
		var choices []choice
		var rows []fyne.CanvasObject
		for _, offer := range offers {
			c, row := newChoice(offer)
			choices, rows = append(choices, c), append(rows, row)
		}
		var f *form
		f = p.newForm(say.Text("Add to the policy"), func() { f.finish(p.accept(choices), p.again) })
		f.cancel = say.Text("Not now")
		f.show(title, look.Text(say.Text("Under which policies may agents use it? Reads are allowed, and writes ask you first.")), look.List(rows...))
	})
}

func newChoice(offer *connect.Offer) (choice, fyne.CanvasObject) {
	c, more := choice{Offer: offer}, look.Column(0)
	if len(offer.Hosts) > 0 {
		more.Add(look.Note(say.Text("This also lets the policy reach a private address: %s", strings.Join(offer.Hosts, ", "))).In(look.Caution.Text))
	}
	if len(offer.Peers) > 0 {
		more.Add(look.Note(say.Text("Let data go both ways, with no question, between it and:")))
	}
	for _, peer := range offer.Peers {
		check := tick(peer)
		c.share = append(c.share, check)
		more.Add(check)
	}
	indented := container.New(layout.NewCustomPaddedLayout(0, 0, 30, 0), more)
	indented.Hide()
	c.add = tick(offer.Policy)
	c.add.OnChanged = func(on bool) {
		if on {
			indented.Show()
		} else {
			indented.Hide()
		}
	}
	c.add.SetChecked(offer.Policy == config.DefaultWorkspace)
	return c, look.Column(0, c.add, indented)
}

// tick clips its label, which would otherwise set the sheet's width.
func tick(name string) *widget.Check { return widget.NewCheck(plain.Line(plain.Clip(name, 64)), nil) }

// accept reads the tick boxes now, and returns the work that they ask for.
func (p *page) accept(choices []choice) func() error {
	edits := map[string]func([]byte) ([]byte, error){}
	for _, c := range choices {
		var peers []string
		for i, check := range c.share {
			if check.Checked {
				peers = append(peers, c.Peers[i])
			}
		}
		if c.add.Checked {
			edits[c.Policy] = c.Edit(peers...)
		}
	}
	return func() error {
		for policy, edit := range edits {
			if err := p.Core.EditPolicy(policy, edit); err != nil {
				return err
			}
		}
		return nil
	}
}
