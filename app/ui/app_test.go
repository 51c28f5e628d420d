package ui

import (
	"os"
	"os/exec"
	"testing"

	"gatehouse/internal/keyringtest"
)

// The hang is a race inside Fyne. What can be checked is its cause, which a new Fyne could bring back unseen.
func TestNothingIsLeftForTheLoopToDoAtQuit(t *testing.T) {
	// A real app writes to its folder in the background until its process ends, so it gets one of its own.
	const inChild = "GATEHOUSE_TEST_REAL_APP"
	if os.Getenv(inChild) == "" {
		child, dir := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$"), t.TempDir()
		child.Env = append(os.Environ(), inChild+"=1", keyringtest.NoBus)
		for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "USERPROFILE", "APPDATA"} {
			child.Env = append(child.Env, name+"="+dir)
		}
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	lifecycle, ok := newApp().Lifecycle().(interface{ OnStopped() func() })
	if !ok {
		t.Fatal("Fyne no longer shows what it runs at a quit; see whether newApp still has to clear that, and can")
	}
	if lifecycle.OnStopped() != nil {
		t.Error("Fyne would queue work for a loop that is ending, and may wait for it for ever")
	}
}
