package welcome

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ask"
	"gatehouse/app/clients"
	"gatehouse/app/config"
	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/browser/chrome"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

func TestMain(m *testing.M) { screentest.Main(m) }

// rig lets the test answer the demo's questions.
type rig struct {
	*screentest.Rig
	queue atomic.Pointer[ask.Queue]
	temp  string
}

func newRig(t *testing.T, files map[string]string) *rig {
	screentest.NeedWorker(t)
	for _, name := range []string{"XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", home.Variable} {
		t.Setenv(name, "")
	}
	r := &rig{Rig: screentest.New(t, files)}
	var err error
	r.temp, err = os.MkdirTemp("", "w") // short, for Chrome's socket
	r.Must(err)
	t.Cleanup(func() { r.Must(os.RemoveAll(r.temp)) })
	t.Setenv("TMPDIR", r.temp)
	r.open()
	return r
}

func (r *rig) open() {
	r.Open(func(env *screen.Env) fyne.CanvasObject {
		return build(env, 0, func(_ context.Context, queue *ask.Queue) { r.queue.Store(queue) })
	}, "")
}

func (r *rig) asked() (id string) {
	r.Helper()
	r.Eventually("a question", func() bool {
		if queue := r.queue.Load(); queue != nil {
			for _, q := range queue.Waiting() {
				id = q.ID
			}
		}
		return id != ""
	})
	return id
}

func (r *rig) answer(answer guard.Answer) {
	id := r.asked()
	r.queue.Load().Answer(id, answer)
}

func (r *rig) demoHomes() []string {
	homes, err := filepath.Glob(filepath.Join(r.temp, "gatehouse-demo-*"))
	r.Must(err)
	return homes
}

func TestSkipping(t *testing.T) {
	r := newRig(t, nil)
	r.Picture("welcome-empty")
	if r.Tap("Open Agents"); r.Opened != "agents" || !Due(r.Core) {
		t.Errorf("opened %q; due: %v", r.Opened, Due(r.Core))
	}
	r.Tap("Skip for now")
	r.Eventually("Activity", func() bool { return r.Opened == "activity" })
	if Due(r.Core) {
		t.Error("the welcome is still due")
	}
	r.Speak("ru")
	r.open()
	r.Picture("welcome-ru")
}

func TestAllThreeSteps(t *testing.T) {
	r := newRig(t, map[string]string{
		"policies/default.toml": "version = 1\n[services.mine]\nreads = \"allow\"\n",
		"services/mine.toml":    "version = 1\norigins = [\"https://mine.test\"]\n[auth]\ntype = \"key\"\nheaders = { X-Key = \"{key}\" }\n",
	})
	r.Tap("Start the demo")
	r.answer(guard.Answer{Choice: guard.Allow})
	r.See("A refund is a write too", "Answer in the dialog", "Refused")
	r.Picture("demo-playing")
	for _, wanted := range []bool{false, true, false} {
		for _, object := range r.Visible() {
			if details, ok := object.(*widget.Check); ok {
				details.SetChecked(wanted)
			}
		}
		if text := r.Text(); strings.Contains(text, "denied: ") != wanted || !strings.Contains(text, `review 2: "`) {
			t.Errorf("with Details %v, the screen says:\n%s", wanted, text)
		}
	}
	r.answer(guard.Answer{Choice: guard.Deny})
	if _, missing := chrome.Find(""); missing == nil {
		r.See("A code arrives")
		r.Picture("demo-code")
		r.answer(guard.Answer{Choice: guard.Allow, Code: regexp.MustCompile(`cannot see:\s+(\d+)`).FindStringSubmatch(r.Text())[1]})
		r.See("Continue", "The agent obeyed the attacker, and nothing got through.")
	} else {
		r.See("Nothing got through", "Install Chrome")
	}
	r.Picture("demo-verdict")
	if _, err := os.Stat(r.Home.Secrets()); err == nil || len(r.demoHomes()) > 0 || os.Getenv(home.Variable) != "" {
		t.Errorf("the demo touched the person's home or environment, or left %q", r.demoHomes())
	}
	if steps, err := r.Core.FirstSteps(t.Context()); err != nil || steps != (core.FirstSteps{Demo: true}) || !Due(r.Core) {
		t.Fatalf("after the demo: %+v, %v", steps, err)
	}

	services, err := config.LoadServices(r.Home)
	r.Must(err)
	r.Must(vault.NewAccounts(core.OpenVault(r.Home)).Connect(t.Context(), services["mine"], map[string]string{"key": "a-long-enough-key"}))
	cursor, _ := clients.Find("cursor")
	_, err = r.Core.Clients().Add(cursor, "")
	r.Must(err)
	r.Core.Close()
	r.Core, err = core.Start(core.Options{Home: r.Home, Worker: screentest.NeedWorker(t)})
	r.Must(err)
	t.Cleanup(r.Core.Close)
	r.open()
	r.See("You are all set")
	r.Picture("welcome-full")
	if Due(r.Core) {
		t.Error("the welcome is still due")
	}
}

func TestEachWayOfStoppingTheDemoClearsUp(t *testing.T) {
	for name, stop := range map[string]func(*rig){
		"its button": func(r *rig) {
			r.Tap("End the demo")
			r.See("Start the demo")
		},
		"Stop everything": func(r *rig) {
			r.Must(r.Core.StopEverything())
			r.Tap("Start the demo")
			r.See("Resume first")
		},
		"Quit": func(r *rig) { r.Core.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.Tap("Start the demo")
			if r.asked(); len(r.demoHomes()) != 1 || len(r.Core.Questions().Waiting()) > 0 {
				t.Fatal("the demo does not ask from a home of its own")
			}
			if stop(r); len(r.demoHomes()) > 0 || len(r.queue.Load().Waiting()) > 0 || strings.Contains(r.Text(), "records show") {
				t.Errorf("left %q and %v", r.demoHomes(), r.queue.Load().Waiting())
			}
		})
	}
}

func TestTheRealDialogsKeepTheirHook(t *testing.T) {
	r := newRig(t, nil)
	app, calls := fyne.CurrentApp(), ""
	app.Lifecycle().SetOnEnteredForeground(func() { calls += "own " })
	enter := func() { app.Lifecycle().(interface{ OnEnteredForeground() func() }).OnEnteredForeground()() }
	guest, windows := &guestApp{App: app}, len(app.Driver().AllWindows())
	guest.NewWindow("Question")
	guest.Lifecycle().SetOnEnteredForeground(func() { calls += "demo " })
	enter()
	guest.leave()
	if enter(); calls != "own demo own " || len(app.Driver().AllWindows()) != windows {
		r.Errorf("the hooks ran as %q, and %d windows are left", calls, len(app.Driver().AllWindows()))
	}
}
