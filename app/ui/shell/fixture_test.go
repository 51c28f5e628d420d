package shell

import (
	"context"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"gatehouse/app/control"
	"gatehouse/app/task"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/sandbox/guard"
)

// fixture is a shell on a real core, with a tray that keeps its menu, and screens that only note that they were built.
type fixture struct {
	*screentest.Rig
	shell *Shell

	menu          *fyne.Menu
	icon          fyne.Resource
	menus, raises int
	notifications []*fyne.Notification
	quit          bool
	built         []*screen.Env
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	f := &fixture{Rig: screentest.New(t, files)}
	desktop := Desktop{
		App: fyne.CurrentApp(), Tray: NewTray(f, func() {}), FreeMemory: func() {}, Quit: func() { f.quit = true },
		Doze:     func(context.Context) {},
		Notify:   func(n *fyne.Notification) { f.notifications = append(f.notifications, n) },
		HearKeys: func(w fyne.Window, _ func(fyne.KeyName, fyne.KeyModifier) bool) { f.Window = w },
	}
	f.Open(func(env *screen.Env) fyne.CanvasObject {
		desktop.OnUI = env.OnUI
		return look.Text("No window")
	}, "")
	f.shell = New(desktop, f.Core, NewInbox())
	f.shell.questions = f
	f.shell.build = func(name screen.Name) screen.Builder {
		return func(env *screen.Env) fyne.CanvasObject {
			f.built = append(f.built, env)
			return look.Page("Screen "+string(name), env.Subject, look.Text(""))
		}
	}
	f.update()
	return f
}

func (f *fixture) SetSystemTrayMenu(m *fyne.Menu)    { f.menu, f.menus = m, f.menus+1 }
func (f *fixture) SetSystemTrayIcon(r fyne.Resource) { f.icon = r }
func (f *fixture) Follow(context.Context)            {}
func (f *fixture) Raise()                            { f.raises++ }

// update is one turn of Shell.Follow.
func (f *fixture) update() { f.shell.show(f.shell.read(f.Context(), f.shell.now)) }

// item waits for the menu's item that holds a text.
func (f *fixture) item(text string) *fyne.MenuItem {
	f.Helper()
	var i int
	f.Eventually("the item "+text, func() bool {
		f.update()
		i = slices.IndexFunc(f.menu.Items, func(item *fyne.MenuItem) bool { return strings.Contains(item.Label, text) })
		return i >= 0
	})
	return f.menu.Items[i]
}

// startTask has a client make a call, which leaves its task running.
func (f *fixture) startTask(client string) {
	f.Helper()
	c, err := control.Dial(f.Context(), f.Home, &task.Options{Policy: "default"})
	f.Must(err)
	f.Cleanup(c.Close)
	_, err = c.Call(f.Context(), task.Call{Tool: "list_skills", Client: client, Arguments: []byte("{}")})
	f.Must(err)
}

// ask puts a question, and returns what withdraws it.
func (f *fixture) ask(summary string) (withdraw func()) {
	ctx, cancel := context.WithCancel(f.Context())
	asked, over := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(over)
		_, _ = f.Core.Questions().AskNoting(ctx, guard.Question{Kind: guard.KindRequest, Summary: summary}, func(guard.Question) { close(asked) })
	}()
	<-asked
	return func() {
		cancel()
		<-over
	}
}
