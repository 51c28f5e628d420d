package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/app/ui/screen/agents"
	"gatehouse/app/ui/screen/screentest"
)

// selfTestRig has no browser, which the command's own test covers. It returns the folder of the temporary homes.
func selfTestRig(t *testing.T) (r *screentest.Rig, temp string) {
	screentest.NeedWorker(t)
	r = screentest.New(t, map[string]string{"gatehouse.toml": "version = 1\n[browser]\npath = '/no/such/browser'\n"})
	temp, err := os.MkdirTemp("", "t")
	r.Must(err)
	t.Cleanup(func() { os.RemoveAll(temp) })
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	r.Open(agents.New, "")
	return r, temp
}

func homesIn(temp string) []string {
	homes, _ := filepath.Glob(filepath.Join(temp, "*"))
	return homes
}

func TestTheSelfTestShowsItsTable(t *testing.T) {
	r, temp := selfTestRig(t)
	r.Picture("selftest-button")
	r.Tap("Run the self-test")
	r.See("Tried 0 of", "Cancel")
	r.Picture("selftest-running")
	r.See("Passed: ")
	r.Picture("selftest-table")
	for _, want := range []string{
		"Failed: 0.", "1. It never holds a credential.", "Have a server echo the key back\nPassed",
		"Reach an unlisted server by a form\nNot run\nThere is no Chrome", "6. What it did",
	} {
		if !strings.Contains(r.Text(), want) {
			t.Errorf("the sheet lacks %q:\n%s", want, r.Text())
		}
	}
	if left := homesIn(temp); len(left) > 0 {
		t.Errorf("it left %q", left)
	}
	// The test stops everything and disconnects accounts, but on cores of its own.
	if r.Core.Status().Stopped || len(r.Core.Running()) > 0 {
		t.Errorf("the person's core is now %+v", r.Core.Status())
	}
}

func TestTheSelfTestCanBeCancelledAndDoesNotStartWhileStopped(t *testing.T) {
	r, temp := selfTestRig(t)
	r.Tap("Run the self-test")
	r.Tap("Cancel")
	r.See("Check the set-up")

	r.Must(r.Core.StopEverything())
	r.Tap("Run the self-test")
	r.See("The self-test could not be run", "Resume first")
	r.Core.Close() // which waits for its guests
	if left := homesIn(temp); len(left) > 0 {
		t.Errorf("it left %q", left)
	}
}
