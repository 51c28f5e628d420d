package shell

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"fyne.io/fyne/v2"

	"gatehouse/app/marks"
	"gatehouse/app/store"
	"gatehouse/policies"
)

func TestTheTrayShowsEachStateAndIsRebuiltOnlyOnAChange(t *testing.T) {
	f := newFixture(t, nil)
	want := func(icon fyne.Resource, label string) *fyne.MenuItem {
		t.Helper()
		item := f.item(label)
		if template, ok := templates[icon]; ok && runtime.GOOS == "darwin" {
			icon = template
		}
		if f.icon != icon {
			t.Errorf("the icon is %s, want %s", f.icon.Name(), icon.Name())
		}
		return item
	}
	want(idleIcon, "No task is running")
	before := f.menus
	if want(idleIcon, "Spent today: $0.00 of"); f.menus != before {
		t.Error("the menu was rebuilt with no change")
	}
	f.startTask("desk")
	want(workingIcon, "Task of “desk”").Action()
	f.See("Screen activity", f.Core.Running()[0].ID)

	withdraw := f.ask("Refund")
	if want(waitingIcon, "1 question waiting").Action(); f.raises != 1 {
		t.Error("the question was not raised")
	}
	withdraw()
	f.Must(f.Core.StopEverything())
	want(stoppedIcon, "Resume")
}

func TestAFloodLeavesTheMenuShort(t *testing.T) {
	f := newFixture(t, nil)
	for range 12 {
		f.ask(strings.Repeat("Refund\n\u202e", 999))
		f.startTask(strings.Repeat("я", 30))
	}
	f.item("12 questions waiting")
	f.item("12 tasks running")
	if len(f.menu.Items) > 2*maxListed+12 {
		t.Errorf("the menu has %d items", len(f.menu.Items))
	}
	for _, item := range f.menu.Items {
		if utf8.RuneCountInString(item.Label) > 61 || strings.ContainsAny(item.Label, "\n\u202e") {
			t.Errorf("the menu has %q", item.Label)
		}
	}
}

func TestOutsideTextMarksNoAccessKey(t *testing.T) {
	for system, want := range map[string]string{"linux": "__a&b", "windows": "_a&&b", "darwin": "_a&b"} {
		if got := menuText("_a&b", system); got != want {
			t.Errorf("%s: got %q, want %q", system, got, want)
		}
	}
	if got := menuText("Quit\tCtrl+Q", "windows"); strings.Contains(got, "\t") {
		t.Errorf("%q would show a shortcut", got)
	}
}

func TestStopComesBeforeTheOfferAndALateClickNeverResumes(t *testing.T) {
	f := newFixture(t, nil)
	f.startTask("desk")
	stop := f.item("Stop everything")
	for range 2 {
		stop.Action()
		f.See("Disconnect all accounts")
		if status := f.Core.Status(); !status.Stopped || status.Tasks > 0 {
			t.Fatalf("at the offer the core is %+v", status)
		}
		f.item("Resume")
		f.Picture("shell-stopped")
		f.Tap("Keep accounts")
	}
	f.item("Resume").Action()
	f.item("Stop everything")
}

// mark stores that a workspace's agents have read a service.
func (f *fixture) mark(workspace, service string) {
	db, err := store.Open(f.Home.Database())
	f.Must(err)
	defer db.Close()
	set, err := marks.NewStore(db).Workspace(workspace)
	f.Must(err)
	f.Must(set.Add(policies.Source{Kind: policies.FromService, Name: service}))
}

func TestClearForgetsOnlyTheWorkspacesThatWereShown(t *testing.T) {
	f := newFixture(t, nil)
	f.mark("default", "gmail")
	f.mark("work", "notion")
	f.item("Private data seen: Gmail, Notion").Action()
	f.Picture("shell-seen")
	f.Tap("Clear")
	f.item("Private data seen: Notion")

	clearShown := f.item("Clear")
	f.mark("later", "shop")
	clearShown.Action()
	f.item("Private data seen: shop")
	f.mark("later", "a-service-with-a-long-name")
	f.item("Private data seen: 2 sources")

	db, err := store.Open(f.Home.Database())
	f.Must(err)
	defer db.Close()
	f.Eventually("both to be in the journal", func() bool {
		var rows int
		f.Must(db.QueryRowContext(context.Background(), `SELECT count(*) FROM journal WHERE type = 'marks_cleared'`).Scan(&rows))
		return rows == 2
	})
}
