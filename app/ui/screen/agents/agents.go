// Package agents is the screen that adds Gatehouse to MCP clients.
package agents

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/clients"
	"gatehouse/app/config"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

type agents struct {
	*screen.Env
	body     *fyne.Container
	setup    clients.Setup
	policies []string
}

// New builds the screen.
func New(env *screen.Env) fyne.CanvasObject {
	a := &agents{Env: env, body: container.NewStack()}
	a.load()
	return look.Page(say.Text("Agents"), say.Text("Add Gatehouse to the apps in which your agents run."), look.Scroll(a.body),
		look.Button(say.Text("Check the set-up"), func() { ShowChecks(env) }),
		look.Button(say.Text("Run the self-test"), func() { ShowSelfTest(env) }))
}

// load does not follow the core, whose changes have no bearing on the clients' files.
func (a *agents) load() {
	go func() {
		setup, policies := a.Core.Clients(), a.Core.Policies()
		list := setup.List()
		a.Do(func() {
			a.setup, a.policies = setup, policies
			look.Fill(a.body, a.build(list))
		})
	}()
}

func (a *agents) build(list []clients.Status) fyne.CanvasObject {
	var present, absent []fyne.CanvasObject
	for _, client := range list {
		if client.State == clients.NotFound {
			absent = append(absent, a.row(client))
		} else {
			present = append(present, a.row(client))
		}
	}
	other := look.Row(look.Column(look.Tight, look.Strong(say.Text("Any other MCP client")).Line(), look.Note(say.Text("Paste an entry into its configuration."))),
		look.Button(say.Text("Show the entry"), a.showEntry))
	return look.Column(look.Wide, look.List(slices.Concat(present, absent)...), look.Card(other))
}

func (a *agents) row(client clients.Status) fyne.CanvasObject {
	name := look.Strong(client.Name).Word()
	remove := look.Button(say.Text("Remove"), func() { a.remove(client) })
	choose := func() { a.choosePolicy(client) }
	head, note, actions := look.Beside(name), client.Problem, []fyne.CanvasObject{}
	switch client.State {
	case clients.Added:
		head, note = look.Beside(name, look.Badge(look.Good, say.Text("Added"))), say.Text("Under the policy %s", client.Policy)
		actions = append(actions, look.Button(say.Text("Change…"), choose), remove)
	case clients.Stale:
		head = look.Beside(name, look.Badge(look.Caution, say.Text("Needs repair")))
		actions = append(actions, look.Primary(say.Text("Repair"), choose), remove)
	case clients.Disabled:
		head = look.Beside(name, look.Badge(look.Neutral, say.Text("Turned off")))
		actions = append(actions, look.Button(say.Text("Check again"), a.load), remove)
	case clients.Unreadable:
		head = look.Beside(name, look.Badge(look.Bad, say.Text("Unreadable")))
		actions = append(actions, look.Button(say.Text("Check again"), a.load))
	case clients.NotAdded:
		note, actions = say.Text("Installed, and not using Gatehouse"), append(actions, look.Primary(say.Text("Add…"), choose))
	default:
		note, actions = say.Text("Not found on this computer"), append(actions, look.Button(say.Text("Add…"), choose))
	}
	return look.Row(look.Column(look.Tight, head, look.Note(note)), actions...)
}

// picker starts at a policy, or at the default one if none is given. For one that is gone
// it starts empty, since any other might allow more.
func (a *agents) picker(policy string, changed func(string)) (*widget.Select, fyne.CanvasObject) {
	picker := widget.NewSelect(a.policies, changed)
	picker.PlaceHolder = say.Text("Choose a policy")
	if policy = cmp.Or(policy, config.DefaultWorkspace); policy == config.DefaultWorkspace || slices.Contains(a.policies, policy) {
		picker.Selected = policy
	}
	return picker, look.Column(look.Tight, look.Note(say.Text("The policy that its agent works under")), picker)
}

func (a *agents) choosePolicy(status clients.Status) {
	picker, field := a.picker(status.Policy, nil)
	var dismiss func()
	body := look.Column(look.Wide, field, look.Banner(look.Caution, status.Warning()),
		look.Column(look.Tight, look.Note(say.Text("Only Gatehouse's own entry changes, and a backup is kept:")), look.Mono(status.File)))
	save := look.Primary(map[bool]string{true: say.Text("Add"), false: say.Text("Save")}[status.Policy == ""], func() {
		dismiss()
		setup, policy := a.setup, picker.Selected
		a.change(status, func(c clients.Client) (clients.Result, error) { return setup.Add(c, policy) })
	})
	if picker.Selected == "" {
		save.Disable()
		picker.OnChanged = func(string) { save.Enable() }
	}
	dismiss = a.Sheet(screen.Broad-120, say.Text("Add Gatehouse to %s", status.Name), body, look.Button(say.Text("Cancel"), func() { dismiss() }), save)
}

func (a *agents) remove(status clients.Status) { a.change(status, a.setup.Remove) }

func (a *agents) change(status clients.Status, edit func(clients.Client) (clients.Result, error)) {
	setup, news := a.setup, ""
	a.Act(say.Text("%s was not changed", status.Name), func() error {
		client, _ := clients.Find(status.ID)
		result, err := edit(client)
		news = result.Describe(setup.Status(client))
		return err
	}, func() {
		a.load()
		a.Tell(status.Name, news)
	})
}

func (a *agents) showEntry() {
	holder, entry, chosen := container.NewStack(), "", ""
	show := func(policy string) {
		chosen = policy
		go func(setup clients.Setup) {
			text := setup.Entry(policy)
			a.Do(func() {
				if policy == chosen { // an earlier choice may finish later
					entry = text
					look.Fill(holder, look.Card(look.Mono(text)))
				}
			})
		}(a.setup)
	}
	picker, field := a.picker("", show)
	show(picker.Selected)
	var dismiss func()
	dismiss = a.Sheet(screen.Broad-120, say.Text("Any other MCP client"),
		look.Column(look.Gap, field, holder, look.Note(say.Text("Any shell or web tools of the client's own are outside Gatehouse."))),
		look.Button(say.Text("Close"), func() { dismiss() }),
		look.Primary(say.Text("Copy"), func() {
			fyne.CurrentApp().Clipboard().SetContent(entry)
			dismiss()
		}))
}
