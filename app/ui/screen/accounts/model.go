package accounts

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/budget"
	"gatehouse/app/connect"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

func (p *page) modelRow(model policies.Model, key connect.State) fyne.CanvasObject {
	title := named(model.Name, model.Origin())
	if !key.Stored() {
		return look.Row(title, badge(key), look.Button(say.Text("Set up…"), p.setUpModel))
	}
	state := badge(key)
	if key == connect.Lapsed {
		state = look.Badge(look.Caution, say.Text("No key for this server"))
	}
	return look.Row(title, state, p.menu(fyne.NewMenuItem(say.Text("Set up…"), p.setUpModel),
		fyne.NewMenuItem(say.Text("Remove the key…"), func() { p.disconnect(policies.ModelService, say.Text("The model")) })))
}

func (p *page) setUpModel() {
	present, f := connect.ChoiceOf(p.Core.Settings().Model), p.newForm(say.Text("Save"), nil)
	key := f.entry(say.Text("API key"), true)
	server, name := f.entry("http://localhost:11434/v1", false), f.entry("qwen3", false)
	input, output := f.entry("3.00", false), f.entry("15.00", false)
	server.Text, name.Text, input.Text, output.Text = present.BaseURL, present.Name, present.Input, present.Output
	providers := []string{"anthropic", "openai"}
	provider, priced := widget.NewSelect([]string{"Anthropic", "OpenAI"}, nil), widget.NewSelect(nil, nil)
	pricedField, destination := labelled(say.Text("Model"), priced), look.Note("")
	custom := look.Column(look.Gap,
		container.NewGridWithColumns(2, labelled(say.Text("Server's address"), server), labelled(say.Text("Model"), name)),
		container.NewGridWithColumns(2, labelled(say.Text("Input, $ a million tokens"), input), labelled(say.Text("Output, $ a million tokens"), output)),
		look.Note(say.Text("For Ollama, llama.cpp and the like, choose OpenAI. A local server costs 0, and needs no key.")))
	other := widget.NewCheck(say.Text("Another model, or a compatible server"), nil)
	chosen := func() connect.ModelChoice {
		choice := connect.ModelChoice{Provider: providers[provider.SelectedIndex()], Name: priced.Selected, Key: key.Text}
		if other.Checked {
			choice.Name, choice.BaseURL, choice.Input, choice.Output = name.Text, server.Text, input.Text, output.Text
		}
		return choice
	}
	update := func() {
		model, _ := chosen().Model() // its faults are told at Save
		destination.Set(say.Text("Sent only to %s. Kept in %s.", model.Origin(), p.place()))
		custom.Hidden, pricedField.Hidden = !other.Checked, other.Checked
		f.fit()
	}
	provider.OnChanged = func(string) {
		id := providers[provider.SelectedIndex()]
		priced.SetOptions(budget.PricedModels(id))
		priced.SetSelected(policies.Model{Provider: id}.WithDefaults().Name)
		update()
	}
	other.Checked = present.BaseURL != "" || present.Input != "" || !slices.Contains(budget.PricedModels(present.Provider), present.Name)
	provider.SetSelectedIndex(slices.Index(providers, present.Provider))
	priced.SetSelected(present.Name)
	other.OnChanged, server.OnChanged = func(bool) { update() }, func(string) { update() }
	f.submit.OnTapped = func() {
		choice := chosen()
		f.finish(func() error { return p.Core.SetModel(f.Context, choice) }, p.again)
	}
	f.show(say.Text("The built-in agent's model"), look.Text(say.Text("The model's provider sees all that the built-in agent reads.")),
		container.NewGridWithColumns(2, labelled(say.Text("Provider"), provider), pricedField), other, custom,
		labelled(say.Text("API key. Leave it empty to keep a stored one."), key), destination)
}
