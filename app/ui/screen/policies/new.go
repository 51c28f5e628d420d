package policies

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
	"gatehouse/policies/templates"
)

// newSheet asks for what a template needs.
type newSheet struct {
	*page
	template             templates.Template
	name, origin, folder *widget.Entry
	details              *fyne.Container
	dismiss              func()
}

func (p *page) newButton() fyne.CanvasObject {
	return look.Button(say.Text("New policy…"), func() { (&newSheet{page: p}).open() })
}

func (s *newSheet) open() {
	s.name, s.origin, s.folder, s.details = widget.NewEntry(), widget.NewEntry(), widget.NewEntry(), look.Column(look.Gap)
	for _, entry := range []*widget.Entry{s.name, s.origin, s.folder} {
		entry.OnSubmitted = func(string) { s.create() }
	}
	s.folder.PlaceHolder = "~/Documents/job"
	all := templates.All()
	picker := widget.NewSelect(nil, nil)
	for _, t := range all {
		picker.Options = append(picker.Options, t.Title)
	}
	picker.OnChanged = func(string) { s.choose(all[picker.SelectedIndex()]) }
	picker.SetSelectedIndex(0)
	s.dismiss = s.env.Sheet(screen.Narrow, say.Text("What is the new policy for?"), look.Column(look.Gap, look.Edged(picker), s.details),
		look.Button(say.Text("Cancel"), func() { s.dismiss() }), look.Primary(say.Text("Create the policy"), s.create))
}

func (s *newSheet) choose(t templates.Template) {
	if s.name.Text == s.template.Name { // the person has not typed one
		s.name.SetText(t.Name)
	}
	s.template = t
	rows := []fyne.CanvasObject{look.Note(t.Summary), look.Strong(say.Text("The policy's name")), s.name}
	switch {
	case t.Origin != "":
		s.origin.SetPlaceHolder(t.Origin)
		rows = append(rows, look.Strong(say.Text("Address")), s.origin)
	case t.Folder:
		rows = append(rows, look.Strong(say.Text("The folder to read")), look.Row(s.folder, look.Button(say.Text("Choose a folder…"), s.browse)))
	case len(t.Connect) > 0:
		rows = append(rows, look.Note(say.Text("Afterwards, connect your account on the Accounts screen.")))
	}
	look.Fill(s.details, rows...)
}

func (s *newSheet) browse() { s.env.ChooseFolder("", s.folder.SetText) }

func (s *newSheet) create() {
	t, options := s.template, templates.Options{Name: strings.TrimSpace(s.name.Text)}
	if t.Origin != "" {
		options.Origin = s.origin.Text
	}
	if t.Folder {
		options.Folder = strings.TrimSpace(s.folder.Text)
	}
	s.env.Act(say.Text("The policy was not created"), func() error { return s.env.Core.NewPolicy(t, options) }, func() {
		s.dismiss()
		s.wanted.Store(options.Name)
		s.again()
	})
}
