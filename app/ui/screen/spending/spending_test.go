package spending_test

import (
	"fmt"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/store"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/app/ui/screen/spending"
	"gatehouse/policies"
)

// spender writes to the ledger. Its time is a noon ahead of the clock, so no midnight can fall within a test.
func spender(r *screentest.Rig) func(daysAgo int, task, workspace string, amount policies.Money) {
	db, err := store.Open(r.Home.Database())
	r.Must(err)
	r.Cleanup(func() { db.Close() })
	noon := time.Now().UTC().Truncate(24 * time.Hour).Add(36 * time.Hour)
	return func(daysAgo int, task, workspace string, amount policies.Money) {
		_, err := db.Exec(`INSERT INTO ledger (time, task, allowance, workspace, amount) VALUES (?, ?2, ?2, ?, ?)`,
			noon.AddDate(0, 0, -daysAgo).UnixMicro(), task, workspace, amount)
		r.Must(err)
	}
}

func TestNothingAndFractionsOfACent(t *testing.T) {
	r := screentest.New(t, nil)
	r.Open(spending.New, "")
	r.See("$0.00 of $25.00", "Nothing was spent", "default\n$0.00 of $10.00", "outside MCP client")
	r.Picture("spending-empty")
	if r.Tap("Change the cap…"); r.Opened != "settings" {
		t.Errorf("opened %q", r.Opened)
	}
	spender(r)(0, "t1", "default", 340)
	r.Open(spending.New, "")
	r.See("$0.00034 of $25.00", "$0.00034 in all", "$0.0004")
	r.Picture("spending-tiny")
}

func TestManyWorkspacesOverAMonth(t *testing.T) {
	r := screentest.New(t, nil)
	spend := spender(r)
	for day := 1; day <= 30; day++ {
		for i, name := range []string{"default", "shop", "a-very-long-name-for-a-workspace-of-reports", "почта", "ads", "w6", "w7"} {
			spend(day, fmt.Sprint("old", day, name), name, policies.Dollar*policies.Money((day+i)%3*(7-i))/10)
		}
	}
	spend(0, "t1", "shop", policies.Dollar/4)
	spend(0, "t2", "default", 9*policies.Dollar)
	r.Open(spending.New, "")
	r.See("$9.25 of $25.00", "$26.05 in all", "All the others", "default\n$9.00 of $10.00")
	r.Picture("spending-full")
	if r.Tap("See the task"); r.Opened != "activity/t2" {
		t.Errorf("the costliest task is %q", r.Opened)
	}
	r.Speak("ru")
	r.Open(spending.New, "")
	for _, object := range r.Visible() {
		if span, ok := object.(*widget.Select); ok {
			span.SetSelectedIndex(1)
		}
	}
	r.See("$90.95")
	r.Window.Resize(fyne.NewSize(680, 520))
	r.Picture("spending-ru")
}
