package accounts

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/connect"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/vault"
)

// signIn is the sheet that connects one service.
type signIn struct {
	*form
	page         *page
	service      *policies.Service
	fields       map[string]*widget.Entry
	token        *widget.Entry // a personal one, in place of OAuth
	plain, write *widget.Check
	asking       *fyne.Container // gives way to consent, while the provider has the person
	consent      *fyne.Container
}

func (p *page) connect(service *policies.Service) {
	s := &signIn{page: p, service: service, fields: map[string]*widget.Entry{}, consent: look.Column(look.Gap)}
	s.form = p.newForm(say.Text("Connect"), s.start)
	s.plain, s.write = widget.NewCheck(say.Text("Use a personal token instead"), nil), widget.NewCheck(say.Text("Allow writes too"), nil)
	known := look.Note(say.Text("A client is already known. Leave these empty to use it."))
	known.Hide()
	s.consent.Hide()
	s.asking = look.Column(look.Gap, s.inputs(known),
		look.Note(say.Text("Sent only to %s. Kept in %s.", strings.Join(connect.Recipients(service), ", "), p.place())))
	s.show(say.Text("Connect %s", service.Title), s.asking, s.consent)
	go func() {
		accounts := p.Core.Accounts()
		if err := accounts.CheckStorage(s.Context); err != nil {
			s.Do(func() { s.warn(err) })
		} else if service.Auth.Type != policies.AuthKey && accounts.KnowsClient(s.Context, service) {
			s.Do(func() {
				known.Show()
				s.fit()
			})
		}
	}()
}

func (p *page) place() string {
	if p.Core.Accounts().UsesKeyFile() {
		return say.Text("a file that your key file encrypts")
	}
	return say.Text("this computer's keychain")
}

func (s *signIn) inputs(known fyne.CanvasObject) fyne.CanvasObject {
	auth, fields := s.service.Auth, container.NewGridWithColumns(min(2, max(1, len(connect.AllFields(s.service)))))
	for _, field := range connect.AllFields(s.service) {
		label := fieldLabel(field.Name)
		s.fields[field.Name] = s.entry(label, auth.Type == policies.AuthKey || field.Name != vault.ClientID)
		if field.Optional {
			label = say.Text("%s, if it has one", label)
		}
		fields.Add(labelled(label, s.fields[field.Name]))
	}
	usual := look.Column(look.Gap, steps(connect.Steps(s.service)), fields, known)
	if auth.Type != policies.AuthOAuth {
		return usual
	}
	if auth.AuthorizeURL != "" {
		usual.Add(look.Row(look.Note(say.Text("Or drop the client's JSON file here.")), look.Button(say.Text("Choose the file…"), s.pickClient)))
		s.Window.SetOnDropped(func(_ fyne.Position, files []fyne.URI) {
			if len(files) > 0 {
				s.readClient(files[0].Path())
			}
		})
	}
	if len(auth.WriteScopes) > 0 {
		usual.Add(look.Column(0, s.write, look.Note(say.Text("Without this, the account can only be read. With it, your policy still decides each write."))))
	}
	s.token = s.entry(fieldLabel(vault.PlainToken), true)
	personal := labelled(say.Text("A token that you made at the service. It is neither refreshed nor revoked."), s.token)
	personal.Hide()
	s.plain.OnChanged = func(on bool) {
		usual.Hidden, personal.Hidden = on, !on
		s.fit()
	}
	return look.Column(look.Gap, usual, personal, s.plain)
}

func fieldLabel(name string) string {
	switch name {
	case vault.ClientID:
		return say.Text("Client ID")
	case vault.ClientSecret:
		return say.Text("Client secret")
	case vault.PlainToken:
		return say.Text("Token")
	case "key", "api_key":
		return say.Text("API key")
	case "password":
		return say.Text("Password")
	}
	return name
}

func steps(texts []string) fyne.CanvasObject {
	var rows []fyne.CanvasObject
	for i, step := range texts {
		var row fyne.CanvasObject = look.Text(step)
		if link := connect.LinkIn(step); link != "" {
			row = look.Row(row, look.Button(say.Text("Open the page"), func() { browse(link) }))
		}
		number := look.Pad(look.Tight, 0, look.Strong(fmt.Sprint(i+1)).In(look.ColorMuted).Word())
		rows = append(rows, container.NewBorder(nil, nil, container.NewCenter(number), nil, row))
	}
	card := look.Card(rows...)
	card.Hidden = len(rows) == 0
	return card
}

func (s *signIn) pickClient() {
	picker := dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if s.warn(err); file != nil {
			file.Close()
			s.readClient(file.URI().Path())
		}
	}, s.Window)
	picker.SetFilter(storage.NewExtensionFileFilter([]string{".json"}))
	picker.Show()
	picker.Resize(s.Window.Canvas().Size().SubtractWidthHeight(2*look.Margin, 2*look.Margin))
}

func (s *signIn) readClient(path string) {
	if s.submit.Disabled() {
		return
	}
	var client map[string]string
	s.run(func() (err error) {
		client, err = connect.ReadClientFile(path)
		if err == nil && client[vault.ClientID] == "" {
			return errors.New(say.Text("This file holds no OAuth client. Download the client's JSON file from the provider."))
		}
		return err
	}, func(failed bool) {
		for name, entry := range s.fields {
			if !failed {
				entry.SetText(client[name])
			}
		}
	})
}

func (s *signIn) start() {
	request := connect.Request{Service: s.service, Secrets: map[string]string{}, Write: s.write.Checked,
		Show: func(page connect.Page) { s.Do(func() { s.await(page) }) }}
	if s.plain.Checked {
		request.Secrets[vault.PlainToken] = s.token.Text
	} else {
		for name, entry := range s.fields {
			request.Secrets[name] = entry.Text
		}
	}
	s.run(func() error { return s.Core.ConnectAccount(s.Context, request) }, func(failed bool) {
		s.asking.Hidden, s.consent.Hidden = false, true
		if s.fit(); !failed {
			s.close()
			s.page.again()
			if !policies.IsLedger(s.service.Origins) {
				s.page.offer(s.service, say.Text("%s is connected", s.service.Title))
			}
		}
	})
}

// await sends the person to the provider's page.
func (s *signIn) await(page connect.Page) {
	waiting := say.Count(max(1, int(page.Within.Round(time.Minute).Minutes())),
		"Waiting up to %d minute for your consent in the browser.", "Waiting up to %d minutes for your consent in the browser.")
	s.consent.Objects = []fyne.CanvasObject{look.Banner(look.Info, waiting)}
	if page.Code != "" {
		code := look.Title(page.Code).Centred()
		s.consent.Add(look.Card(look.Note(say.Text("Enter this code on the page:")).Centred(), code, container.NewCenter(copyButton(say.Text("Copy the code"), page.Code))))
	}
	s.consent.Add(look.Mono(page.URL).Line())
	s.consent.Add(look.Beside(widget.NewButtonWithIcon(say.Text("Open the page"), theme.ComputerIcon(), func() { browse(page.URL) }), copyButton(say.Text("Copy the address"), page.URL)))
	s.asking.Hidden, s.consent.Hidden = true, false
	s.Window.Canvas().Unfocus()
	s.fit()
	browse(page.URL)
}
