package question

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"gatehouse/app/ask"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/translations"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// fixture is the app on Fyne's test driver, with a real queue and a clock that the test moves.
type fixture struct {
	*Windows
	t      *testing.T
	clock  time.Time
	alerts int
}

func newFixture(t *testing.T) *fixture { return newFixtureIn(t, "en") }

func newFixtureIn(t *testing.T, language string) *fixture {
	app := test.NewTempApp(t)
	app.Settings().SetTheme(look.Theme(look.Light))
	t.Setenv("LANGUAGE", language)
	t.Cleanup(func() { say.Use(nil) })
	if err := translations.Load(); err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, clock: time.Now()}
	f.Windows = NewWindows(app, ask.NewQueue(func() time.Duration { return 10 * time.Minute }), func(*fyne.Notification) { f.alerts++ })
	f.dialog.now = func() time.Time { return f.clock }
	return f
}

func (f *fixture) update() { f.show(f.read()) }

func (f *fixture) pass(d time.Duration) {
	f.clock = f.clock.Add(d)
	f.tick()
}

// asked is a question that a task waits on.
type asked struct {
	f        *fixture
	id       string
	answer   chan guard.Answer
	withdraw func()
}

func (f *fixture) ask(q guard.Question) asked {
	ctx, cancel := context.WithCancel(f.t.Context())
	a := asked{f: f, answer: make(chan guard.Answer, 1)}
	a.withdraw = func() { cancel(); <-a.answer }
	id := make(chan string)
	go func() {
		answer, _ := f.queue.AskNoting(ctx, q, func(q guard.Question) { id <- q.ID })
		a.answer <- answer
	}()
	a.id = <-id
	f.update()
	return a
}

func (a asked) waiting() bool {
	return slices.ContainsFunc(a.f.queue.Waiting(), func(q guard.Question) bool { return q.ID == a.id })
}

func (a asked) wantWaiting(when string) {
	a.f.t.Helper()
	if !a.waiting() {
		a.f.t.Fatalf("%s: the question was answered with %v", when, <-a.answer)
	}
}

func (a asked) want(choice guard.Choice, scope guard.Scope) {
	a.f.t.Helper()
	if a.waiting() {
		a.f.t.Fatalf("the question still waits, want %s", choice)
	}
	if got := <-a.answer; got != (guard.Answer{Choice: choice, Scope: scope}) {
		a.f.t.Fatalf("got %v, want %s %s", got, choice, scope)
	}
}

func refund(body string) guard.Question {
	return guard.Question{
		Kind: guard.KindRequest, Task: "t3", Client: "claude-desktop", Workspace: "default",
		Summary: "Refund", Rule: `services.shop.writes = "ask"`, Reason: "this is not one of the service's reads, so it is a write, about which the person is asked",
		Requests: []guard.ShownRequest{{
			Method: "POST", URL: "https://api.shop.example/v1/refunds", Service: "shop", Account: "Example shop", Write: true,
			Headers: map[string]string{"Content-Type": "application/json"}, Body: body, BodySize: len(body),
		}},
		Scopes: []guard.Scope{guard.Once, guard.ForTask, guard.Always}, Grant: "POST https://api.shop.example/v1/refunds",
	}
}

// click goes through the canvas, so it reaches only what is really at that place.
func (f *fixture) click(b *button) {
	test.TapCanvas(f.dialog.window.Canvas(), b.Position().AddXY(b.Size().Width/2, b.Size().Height/2))
}

// press does what Fyne's desktop driver does with a key.
func (f *fixture) press(keys ...fyne.KeyName) {
	c := f.dialog.window.Canvas()
	for _, key := range keys {
		switch focused := c.Focused(); {
		case key == fyne.KeyTab:
			c.FocusNext()
		case focused != nil:
			focused.TypedKey(&fyne.KeyEvent{Name: key})
		default:
			c.OnTypedKey()(&fyne.KeyEvent{Name: key})
			if key == fyne.KeySpace || len(key) == 1 {
				c.OnTypedRune()('x')
			}
		}
	}
}

func (f *fixture) chord(keys fyne.Shortcut) {
	f.dialog.window.Canvas().(fyne.Shortcutable).TypedShortcut(keys)
}

func drawn(s *sheet) (texts []*canvas.Text) {
	for _, o := range s.content.Objects {
		if text, ok := o.(*canvas.Text); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (f *fixture) wantText(s *sheet, want string) {
	f.t.Helper()
	var all []string
	for _, text := range drawn(s) {
		all = append(all, text.Text)
	}
	if got := strings.Join(all, ""); !strings.Contains(got, want) {
		f.t.Errorf("%q is not on screen:\n%s", want, got)
	}
}
