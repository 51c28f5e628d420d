package shell

import (
	"context"
	"errors"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"gatehouse/app/connect"
	"gatehouse/app/control"
	"gatehouse/app/core"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/settings"
	"gatehouse/policies"
	"gatehouse/vault"
)

func TestAScreenEndsWhenItIsLeft(t *testing.T) {
	f := newFixture(t, nil)
	f.item("Open Gatehouse").Action()
	f.Picture("shell-empty")
	for _, p := range places() {
		left := f.built[len(f.built)-1]
		f.Tap(p.title)
		if f.See("Screen " + string(p.name)); left.Context.Err() == nil {
			t.Errorf("the screen before %s goes on", p.name)
		}
	}
	f.shell.window.hear(fyne.Key3, fyne.KeyModifierShortcutDefault)
	f.See("Screen chat")
	f.built[len(f.built)-1].Tell("A sheet", "")
	f.shell.Open(screen.Skills, "")
	f.See("Screen skills")

	last := f.built[len(f.built)-1]
	if f.shell.window.closeOrQuit(); f.shell.window != nil || last.Context.Err() == nil || f.quit {
		t.Error("closing the window beside a tray must end its screen, and nothing else")
	}
	last.Act("Not saved", func() error { return errors.New("no disk") }, nil)
	f.item("Read 1 notice").Action()
	f.See("Screen skills", "Not saved: no disk")
}

func TestEscapeCancelsTheTopSheetOnly(t *testing.T) {
	f := newFixture(t, nil)
	f.shell.Open("", "")
	env, cancelled := f.built[0], false
	dismissLowest := env.Sheet(screen.Narrow, "Lowest", look.Text(""))
	env.Sheet(screen.Narrow, "Middle", look.Text(""), look.Button("Cancel", func() { cancelled = true }))
	env.Confirm("Top", "", "Delete", func() { t.Error("Esc confirmed") })
	dismissLowest()
	f.See("Top")
	f.shell.window.hear(fyne.Key1, fyne.KeyModifierShortcutDefault)
	f.shell.window.hear(fyne.KeyEscape, 0)
	if f.See("Middle"); cancelled {
		t.Error("Esc reached a lower sheet")
	}
	if f.shell.window.hear(fyne.KeyEscape, 0); !cancelled {
		t.Error("Esc did not press Cancel")
	}
}

func TestWithNoTrayTheWindowServesAndQuitsOnlyKnowingly(t *testing.T) {
	f := newFixture(t, nil)
	for _, hasTray := range []bool{false, true, false} {
		f.shell.inbox.HasTray(hasTray)
		if f.update(); (f.shell.window == nil) != hasTray {
			t.Fatalf("tray: %v, window: %v", hasTray, f.shell.window != nil)
		}
	}
	if f.shell.window.closeOrQuit(); !f.quit {
		t.Error("closing an idle app left it running")
	}
	f.quit = false
	f.startTask("desk")
	f.shell.window.closeOrQuit()
	f.See("1 running task will end", "no tray")
	if f.Tap("Cancel"); f.quit || f.shell.window == nil {
		t.Fatal("Cancel quit or closed")
	}
	f.shell.window.closeOrQuit()
	if f.Tap("Quit"); !f.quit {
		t.Error("Quit did not")
	}
}

func TestAnotherLaunchWaitsWhileAQuestionDoes(t *testing.T) {
	f := newFixture(t, nil)
	withdraw := f.ask("Refund")
	f.shell.inbox.Show()
	if f.update(); f.shell.window != nil || f.raises > 0 {
		t.Error("the socket disturbed a question")
	}
	withdraw()
	if f.update(); f.shell.window == nil {
		t.Error("the window did not open afterwards")
	}
}

func TestAnotherLaunchNeverOpensOnTheChat(t *testing.T) {
	f := newFixture(t, nil)
	f.shell.Open(screen.Chat, "")
	f.shell.window.Close()
	f.shell.inbox.Show()
	if f.update(); f.shell.last != screen.Activity {
		t.Errorf("it opened on %s", f.shell.last)
	}
}

func TestAfterStopEverythingAccountsGoOnlyIfAsked(t *testing.T) {
	f := newFixture(t, nil)
	service, err := connect.FindService(f.Home, "notion")
	f.Must(err)
	f.Must(f.Core.ConnectAccount(t.Context(), connect.Request{Service: service, Secrets: map[string]string{"key": "some-key"}}))
	stored := func() bool {
		standing, err := vault.NewAccounts(core.OpenVault(f.Home)).Standing(t.Context(), service)
		f.Must(err)
		return standing.Stored
	}
	f.item("Stop everything").Action()
	if f.Tap("Keep accounts"); !stored() {
		t.Fatal("the account was not kept")
	}
	f.item("Resume").Action()
	f.item("Stop everything").Action()
	f.Tap("Disconnect all accounts")
	if f.See("Accounts are disconnected", "notion", "until you revoke it"); stored() {
		t.Error("the key is still stored")
	}
}

func TestANoticeIsAnnouncedUnquotedAndStaysUntilDismissed(t *testing.T) {
	f := newFixture(t, nil)
	f.shell.inbox.Notice("default.toml:3:1: unknown key")
	f.update()
	f.item("Read 1 notice").Action()
	if n := f.notifications; len(n) != 1 || strings.Contains(n[0].Title+n[0].Content, "toml") {
		t.Errorf("the notifications are %v", n)
	}
	f.See("unknown key")
	f.Tap("Dismiss")
	if f.update(); strings.Contains(f.Text(), "unknown key") {
		t.Error("the notice stayed")
	}
}

func TestFollowOpensOnWelcomeAndFollowsTheTheme(t *testing.T) {
	f := newFixture(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		f.shell.Follow(ctx, true)
	}()
	f.See("Screen welcome")
	f.Must(f.Core.EditSettings(policies.Setting{Table: "window", Key: "theme", Value: "dark"}))
	f.Eventually("the dark theme", func() bool {
		return settings.Variant(f.Core) == look.Dark && f.shell.variant == look.Dark
	})
	cancel()
	<-ended
}

func TestTheFullWindowInRussian(t *testing.T) {
	f := newFixture(t, nil)
	f.Speak("ru")
	f.startTask("desk")
	f.ask("Refund")
	f.mark("default", "gmail")
	f.shell.inbox.Notice("older")
	f.shell.inbox.Notice(strings.Repeat("default.toml:3:1: <b>unknown</b> key \u202e", 99))
	f.shell.inbox.HasTray(false)
	f.update()
	f.See("1 вопрос", "Остановить всё")
	f.Picture("shell-ru")
	f.shell.showRemovals([]connect.Removal{
		{Service: "gmail", Removal: vault.Removal{Found: true, Revoked: true}},
		{Service: "shop", Removal: vault.Removal{Found: true, HadKey: true}},
		{Service: "notion", Removal: vault.Removal{Found: true, NotRevoked: errors.New("status 503")}},
	}, errors.New("the keychain is locked"))
	f.See("gmail", "shop", "status 503", "the keychain is locked")
	f.Picture("shell-disconnected-ru")
}

func TestTakingOverNeedsAClickAndTellsOfAFailure(t *testing.T) {
	f := newFixture(t, nil)
	for _, failure := range []error{errors.New("it has not ended"), nil} {
		tried, started := make(chan struct{}, 1), false
		OfferTakeOver(f.shell.desktop, control.Host{Approver: true, Tasks: 2}, func() error {
			tried <- struct{}{}
			return failure
		}, func() { started = true })
		f.See("2 running tasks will end")
		f.Picture("shell-take-over")
		if f.Tap("Leave it running"); !f.quit || len(tried) > 0 {
			t.Fatal("leaving it must only quit")
		}
		f.Tap("Take over")
		f.Eventually("an outcome", func() bool { return started || strings.Contains(f.Text(), "it has not ended") })
		if started != (failure == nil) {
			t.Errorf("started: %v, after %v", started, failure)
		}
	}
}

func TestWelcomeLeadsUntilItIsDoneAndAQuestionMovesNothing(t *testing.T) {
	f := newFixture(t, nil)
	f.update()
	f.shell.Open(screen.Accounts, "")
	entries := f.shell.window.sidebar.places
	at := func(name screen.Name) float32 {
		return f.shell.desktop.App.Driver().AbsolutePositionForObject(entries[name]).Y
	}
	chat, about := at(screen.Chat), at(screen.About)
	f.ask("Refund")
	if f.update(); at(screen.Chat) != chat || at(screen.About) != about {
		t.Error("a question moved the entries")
	}
	f.Picture("shell-way-back")
	f.Tap("Back to Welcome")
	f.See("Screen welcome")

	f.Must(f.Core.DismissWelcome())
	f.shell.Open(screen.Agents, "")
	if f.update(); at(screen.Welcome) < at(screen.Spending) || strings.Contains(f.Text(), "Back to Welcome") {
		t.Error("Welcome still leads")
	}
	f.Picture("shell-welcomed")
}
