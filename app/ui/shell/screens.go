package shell

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/about"
	"gatehouse/app/ui/screen/accounts"
	"gatehouse/app/ui/screen/activity"
	"gatehouse/app/ui/screen/agents"
	"gatehouse/app/ui/screen/chat"
	"gatehouse/app/ui/screen/policies"
	"gatehouse/app/ui/screen/settings"
	"gatehouse/app/ui/screen/skills"
	"gatehouse/app/ui/screen/spending"
	"gatehouse/app/ui/screen/welcome"
	"gatehouse/assets"
	"gatehouse/internal/say"
)

// A place is a screen, as the sidebar offers it.
type place struct {
	name  screen.Name
	title string
	icon  fyne.Resource
	key   fyne.KeyName // with Ctrl, or Cmd
	build screen.Builder
}

// atFoot is how many of the places stand at the sidebar's foot.
const atFoot = 2

func places() []place {
	return []place{
		{screen.Welcome, say.Text("Welcome"), symbol("welcome"), fyne.Key1, welcome.New},
		{screen.Activity, say.Text("Activity"), symbol("activity"), fyne.Key2, activity.New},
		{screen.Chat, say.Text("Chat"), symbol("chat"), fyne.Key3, chat.New},
		{screen.Accounts, say.Text("Accounts"), theme.AccountIcon(), fyne.Key4, accounts.New},
		{screen.Agents, say.Text("Agents"), symbol("agents"), fyne.Key5, agents.New},
		{screen.Skills, say.Text("Skills"), symbol("skills"), fyne.Key6, skills.New},
		{screen.Policies, say.Text("Policies"), symbol("policies"), fyne.Key7, policies.New},
		{screen.Spending, say.Text("Spending"), symbol("spending"), fyne.Key8, spending.New},
		{screen.Settings, say.Text("Settings"), theme.SettingsIcon(), fyne.Key9, settings.New},
		{screen.About, say.Text("About"), theme.InfoIcon(), fyne.Key0, about.New},
	}
}

func builder(name screen.Name) screen.Builder {
	all := places()
	return all[slices.IndexFunc(all, func(p place) bool { return p.name == name })].build
}

func symbol(name string) fyne.Resource {
	return theme.NewThemedResource(fyne.NewStaticResource("gatehouse-"+name+".svg", assets.Symbol(name)))
}
