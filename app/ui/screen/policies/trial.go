package policies

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/contract"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// trial is the box in which a request is tried.
type trial struct {
	rules              *policies.Rules
	method, account    *widget.Select
	address            *widget.Entry
	result, accountBox *fyne.Container
}

func newTrial() *trial {
	t := &trial{address: widget.NewEntry(), result: container.NewStack()}
	decide := func(string) { t.decide() }
	t.method = widget.NewSelect(contract.Methods(), decide)
	t.method.Selected, t.method.PlaceHolder = "GET", "DELETE" // a Select is as wide as its placeholder
	t.account = widget.NewSelect(nil, decide)
	t.account.PlaceHolder = say.Text("No account")
	t.address.PlaceHolder, t.address.OnChanged = "example.com/page", decide
	return t
}

func (t *trial) build() fyne.CanvasObject {
	method := look.Edged(t.method)
	t.accountBox = look.Edged(t.account)
	form := container.New(layout.NewBorderLayout(nil, nil, method, t.accountBox), method, t.address, t.accountBox)
	return look.Section(say.Text("Try a request"), look.Card(form, t.result))
}

func (t *trial) use(rules *policies.Rules) {
	t.rules = rules
	t.account.Options = append([]string{t.account.PlaceHolder}, contract.Accounts(rules)...)
	if !slices.Contains(t.account.Options, t.account.Selected) {
		t.account.Selected = t.account.PlaceHolder
	}
	t.accountBox.Hidden = len(t.account.Options) == 1
	t.decide()
}

func (t *trial) decide() {
	if strings.TrimSpace(t.address.Text) == "" {
		look.Fill(t.result, look.Note(say.Text("Type an address to see what would happen. Nothing is sent.")))
		return
	}
	service := ""
	if t.account.SelectedIndex() > 0 {
		service = t.account.Selected
	}
	e := contract.Try(t.rules, t.method.Selected, t.address.Text, service)
	if e.URL == "" {
		look.Fill(t.result, look.Note(say.Text("That is not an address yet: %s", e.Reason)))
		return
	}
	look.Fill(t.result, look.Row(
		look.Column(look.Tight, look.Strong(e.URL).Line(), look.Text(e.Reason), look.Mono(e.Rule).In(look.ColorMuted)), badge(e.Decision)))
}
