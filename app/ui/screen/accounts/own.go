package accounts

import (
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/connect"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// addOwn describes a service of the person's own, and goes on to connect it.
func (p *page) addOwn() {
	f := p.newForm(say.Text("Continue"), nil)
	title, address, header := f.entry(say.Text("My shop"), false), f.entry("https://api.example.com", false), f.entry("Authorization", false)
	api := look.Column(look.Gap,
		container.NewGridWithColumns(2, labelled(say.Text("Address"), address), labelled(say.Text("The header for its key"), header)),
		look.Note(say.Text("Every GET to this host counts as a read, and all else as a write. In Authorization, the key goes after “Bearer”.")))
	kinds, bases := []string{say.Text("Your own API")}, []string{""}
	for _, account := range p.all {
		if account.BuiltIn {
			kinds, bases = append(kinds, say.Text("Another %s account", account.Title)), append(bases, account.Name)
		}
	}
	kind := widget.NewSelect(kinds, nil)
	kind.SetSelectedIndex(0)
	kind.OnChanged = func(string) {
		api.Hidden = kind.SelectedIndex() > 0
		f.fit()
	}
	f.submit.OnTapped = func() {
		described := connect.NewService{Title: title.Text, Extends: bases[kind.SelectedIndex()], Address: address.Text, Header: header.Text}
		var service *policies.Service
		f.finish(func() (err error) {
			service, err = p.Core.Accounts().AddService(described)
			return err
		}, func() {
			p.again()
			p.connect(service)
		})
	}
	f.show(say.Text("Add an account"), kind, labelled(say.Text("Title"), title), api)
}
