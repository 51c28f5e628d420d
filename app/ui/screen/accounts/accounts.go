// Package accounts is the screen where services, saved logins and the model are connected.
package accounts

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/config"
	"gatehouse/app/connect"
	"gatehouse/app/core"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/vault"
)

type page struct {
	*screen.Env
	again func()
	all   []connect.Account
	saved *fyne.Container // the logins, which are followed apart from the rest
}

// New builds the screen. Its subject may be a service to connect, or "model".
func New(env *screen.Env) fyne.CanvasObject {
	p := &page{Env: env, saved: container.NewStack()}
	var services fyne.CanvasObject
	services, p.again = screen.Live(env, func(ctx context.Context) (connect.Overview, error) { return env.Core.AccountsOverview(ctx), nil }, p.overview)
	screen.Follow(env, env.Core.SavedLogins, func(saved []core.SavedLogin, err error) { look.Fill(p.saved, p.logins(saved, err)) })
	if env.Subject == policies.ModelService {
		go env.Do(p.setUpModel) // once the screen is in its window
	} else if env.Subject != "" {
		p.withService(env.Subject, p.connect)
	}
	return look.Page(say.Text("Accounts"), say.Text("Agents can use these, and never see their keys."),
		look.Scroll(services), look.Button(say.Text("Add another…"), p.addOwn))
}

func (p *page) overview(o connect.Overview) fyne.CanvasObject {
	p.all = o.Accounts
	parts := look.Column(look.Wide)
	if o.Keychain != nil {
		parts.Add(look.Banner(look.Caution, explain(o.Keychain), look.Button(say.Text("Try again"), func() { go p.Core.RetryKeychain() })))
	}
	for _, broken := range o.Broken {
		parts.Add(p.brokenFile(broken))
	}
	var yours, others []fyne.CanvasObject
	for _, account := range o.Accounts {
		switch {
		case policies.IsLedger(account.Origins):
			parts.Add(p.ledger(account))
		case account.State.Stored():
			yours = append(yours, p.storedRow(account))
		default:
			others = append(others, p.freeRow(account))
		}
	}
	if len(yours) > 0 {
		parts.Add(look.Section(say.Text("Your accounts"), look.List(yours...)))
	}
	parts.Add(look.Section(say.Text("The built-in agent's model"), look.Card(p.modelRow(o.Model, o.ModelKey))))
	parts.Add(p.saved)
	if len(others) > 0 {
		parts.Add(look.Section(say.Text("Services to connect"), look.List(others...)))
	}
	return parts
}

func (p *page) brokenFile(first config.Fault) fyne.CanvasObject {
	const room = 200
	var actions []fyne.CanvasObject
	problem := first.Message
	if path := first.File; path != "" {
		first.File = filepath.Base(path)
		problem = first.Error()
		actions = append(actions, look.Button(say.Text("Open in an editor"), func() { p.OpenInEditor(path) }))
	}
	return look.Banner(look.Bad, say.Text("A service's file has an error: %s", plain.Clip(problem, room)), actions...)
}

// explain words a keychain's failures with their fix, and leaves any other error as it is.
func explain(err error) string {
	switch {
	case errors.Is(err, vault.ErrNoKeychain):
		return say.Text("This computer has no keychain to keep secrets in. Install and start one, such as GNOME Keyring, KWallet or KeePassXC, then try again.")
	case errors.Is(err, vault.ErrLocked):
		return say.Text("The keychain is locked. Try again, and unlock it when it asks for your password.")
	case err == context.DeadlineExceeded: //nolint:errorlint // a wrapped one is some other wait
		return say.Text("Waiting for the keychain. Look for its password prompt.")
	case fault.Is(err, fault.Invalid):
		return fault.From(err, fault.Invalid).Message
	}
	return err.Error()
}

func named(title, note string) fyne.CanvasObject {
	return look.Column(look.Tight, look.Strong(title).Line(), look.Note(note).Line())
}

func (p *page) freeRow(a connect.Account) fyne.CanvasObject {
	note := strings.TrimPrefix(a.Origins[0], "https://")
	if len(a.Origins) > 1 {
		note = say.Text("%s and %d more", note, len(a.Origins)-1)
	}
	if len(a.Policies) > 0 {
		note += " · " + usedBy(a.Policies)
	}
	end := []fyne.CanvasObject{look.Button(say.Text("Connect…"), func() { p.withService(a.Name, p.connect) })}
	if a.State == connect.Unknown {
		end = append([]fyne.CanvasObject{badge(a.State)}, end...)
	}
	return look.Row(named(a.Title, note), end...)
}

func (p *page) storedRow(a connect.Account) fyne.CanvasObject {
	reconnect := func() { p.withService(a.Name, p.connect) }
	offer := func() { p.withService(a.Name, func(service *policies.Service) { p.offer(service, "") }) }
	remove := fyne.NewMenuItem(say.Text("Disconnect…"), func() { p.disconnect(a.Name, a.Title) })
	end := []fyne.CanvasObject{badge(a.State)}
	switch {
	case a.State == connect.Orphaned:
		return look.Row(named(a.Title, usedBy(a.Policies)), badge(a.State), look.Button(remove.Label, remove.Action))
	case a.State == connect.Lapsed:
		end = append(end, look.Primary(say.Text("Reconnect…"), reconnect))
	case len(a.Policies) == 0:
		end = append(end, look.Primary(say.Text("Add to a policy…"), offer))
	}
	return look.Row(named(a.Title, usedBy(a.Policies)), append(end,
		p.menu(fyne.NewMenuItem(say.Text("Reconnect…"), reconnect), fyne.NewMenuItem(say.Text("Add to a policy…"), offer), remove))...)
}

func usedBy(names []string) string {
	if len(names) == 0 {
		return say.Text("In no policy, so no agent can use it")
	}
	return say.Text("Policies: %s", strings.Join(names, ", "))
}

func badge(state connect.State) fyne.CanvasObject {
	switch state {
	case connect.Connected:
		return look.Badge(look.Good, say.Text("Key stored"))
	case connect.SignedIn:
		return look.Badge(look.Good, say.Text("Signed in"))
	case connect.ReadOnly:
		return look.Badge(look.Good, say.Text("Read-only"))
	case connect.ReadWrite:
		return look.Badge(look.Info, say.Text("Reads and writes"))
	case connect.Lapsed:
		return look.Badge(look.Caution, say.Text("Needs reconnecting"))
	case connect.Orphaned:
		return look.Badge(look.Caution, say.Text("File missing or broken"))
	case connect.Unknown:
		return look.Badge(look.Neutral, say.Text("Keychain locked"))
	}
	return look.Badge(look.Neutral, say.Text("No key"))
}

func (p *page) withService(name string, then func(*policies.Service)) {
	var service *policies.Service
	p.Act(say.Text("This could not be read"), func() (err error) {
		service, err = connect.FindService(p.Core.Home(), name)
		return err
	}, func() { then(service) })
}
