package settings

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/policies"
)

func open(t *testing.T, files map[string]string) *screentest.Rig {
	r := screentest.New(t, files)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	r.Open(New, "")
	return r
}

func enter(r *screentest.Rig, placeholder, text string) *widget.Entry {
	entry := r.Entry(placeholder)
	entry.SetText(text)
	entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	return entry
}

func TestSettingsAreTypedAndSaved(t *testing.T) {
	r := open(t, map[string]string{"gatehouse.toml": "version = 1\n[cost]\nglobal = 5 # my note\n"})
	r.Picture("settings-empty")
	amount := enter(r, "$25.00", "25,50")
	r.Eventually("the cap", func() bool { return amount.Text == "$25.50" })
	timeout := enter(r, "10 minutes", "soon")
	r.See("Type a length of time")
	r.Picture("settings-full")
	if s := r.Core.Settings(); s.GlobalCap != 51*policies.Dollar/2 || s.AskTimeout != 10*time.Minute || timeout.Text != "soon" {
		t.Fatalf("%+v, with %q typed", s, timeout.Text)
	}
	timeout.SetText("1h30")
	r.Tap("Save")
	r.Eventually("the time-out", func() bool { return r.Core.Settings().AskTimeout == 90*time.Minute })
	for _, object := range r.Visible() {
		if theme, ok := object.(*widget.Select); ok {
			theme.SetSelected("Dark")
		}
	}
	r.Eventually("the theme", func() bool { return Variant(r.Core) == look.Dark })
	if data, _ := os.ReadFile(r.Home.Settings()); !strings.Contains(string(data), "global = 25.50 # my note") {
		t.Errorf("the file is %q", data)
	}
	r.Tap("Set up…")
	if r.Opened != "accounts/model" {
		t.Errorf("opened %q", r.Opened)
	}
	r.Speak("ru")
	r.Open(New, "")
	r.Window.Resize(fyne.NewSize(680, 900))
	r.Picture("settings-ru")
}

func TestTheFileIsFollowedAndTypingIsKept(t *testing.T) {
	r := open(t, nil)
	amount, timeout := r.Entry("$25.00"), r.Entry("10 minutes")
	amount.SetText("7")
	r.Write("gatehouse.toml", "version = 1\nask.timeout = '2m'\ncost.global = 3\n")
	r.Eventually("the edit", func() bool { return timeout.Text == "2 minutes" })

	const broken = "version = 1\nask.timeout = soon\n"
	r.Write("gatehouse.toml", broken)
	r.See("gatehouse.toml, line 2", "ask.timeout = soon")
	r.Tap("Save")
	r.See("Not saved")
	r.Picture("settings-broken")
	if data, _ := os.ReadFile(r.Home.Settings()); string(data) != broken || amount.Text != "7" || r.Core.Settings().GlobalCap != 3*policies.Dollar {
		t.Errorf("the file is %q, with %q typed", data, amount.Text)
	}
}

func TestStartAtLogin(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads an XDG entry")
	}
	r := open(t, nil)
	path := filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "autostart", "gatehouse-"+r.Home.ID+".desktop")
	r.Tap("Start Gatehouse when I log in")
	r.Eventually("the entry", func() bool {
		data, _ := os.ReadFile(path)
		return strings.Contains(string(data), "GATEHOUSE_HOME="+r.Home.Config) && strings.Contains(string(data), "GATEHOUSE_KEY_FILE=")
	})
	r.Open(New, "")
	r.Eventually("the tick", func() bool {
		for _, object := range r.Visible() {
			if check, ok := object.(*widget.Check); ok {
				return check.Checked
			}
		}
		return false
	})
	r.Tap("Start Gatehouse when I log in")
	r.Eventually("the entry to go", func() bool {
		_, err := os.Stat(path)
		return os.IsNotExist(err)
	})
}
