// Package welcome is the screen of the first start, and the demo that is played in it.
package welcome

import (
	"context"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ask"
	"gatehouse/app/core"
	"gatehouse/app/demo"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/assets"
	"gatehouse/internal/say"
)

// Due reports whether the person has yet to finish or dismiss the welcome.
func Due(c *core.Core) bool { return c.WelcomeDue() }

type welcome struct {
	*screen.Env
	root   *fyne.Container
	answer func(context.Context, *ask.Queue) // for the demo's questions
	pause  time.Duration
}

// New builds the screen.
func New(env *screen.Env) fyne.CanvasObject {
	return build(env, demo.ReadingTime, func(ctx context.Context, queue *ask.Queue) { askInDialogs(ctx, env, queue) })
}

func build(env *screen.Env, pause time.Duration, answer func(context.Context, *ask.Queue)) fyne.CanvasObject {
	w := &welcome{Env: env, root: container.NewStack(), answer: answer, pause: pause}
	w.showSteps()
	return w.root
}

// showSteps draws at once, and ticks the steps when they have been looked at, which may wait for a keychain.
func (w *welcome) showSteps() {
	page := container.NewStack(w.page(core.FirstSteps{}))
	look.Fill(w.root, page)
	var done core.FirstSteps
	w.Act(say.Text("This could not be read"), func() (err error) {
		done, err = w.Core.FirstSteps(w.Context)
		return err
	}, func() {
		if done != (core.FirstSteps{}) {
			look.Fill(page, w.page(done))
		}
	})
}

type step struct {
	done                bool
	title, text, action string
	do                  func()
}

func (w *welcome) page(done core.FirstSteps) fyne.CanvasObject {
	steps := []step{
		{
			done.Demo, say.Text("Try the demo"), say.Text("Watch an agent get hijacked, and be stopped. It takes two minutes, and touches nothing of yours."),
			say.Text("Start the demo"), w.playDemo,
		},
		{
			done.Account, say.Text("Connect an account"), say.Text("Its key stays in your keychain, where no agent sees it."),
			say.Text("Open Accounts"), func() { w.Open(screen.Accounts, "") },
		},
		{
			done.Agent, say.Text("Add Gatehouse to an agent"), say.Text("Claude, Cursor, VS Code, Codex, Gemini or any other MCP client."),
			say.Text("Open Agents"), func() { w.Open(screen.Agents, "") },
		},
	}
	var rows []fyne.CanvasObject
	next := true
	for i, s := range steps {
		rows = append(rows, s.row(i+1, next && !s.done))
		next = next && s.done
	}
	leave := func() {
		w.Act(say.Text("This could not be saved"), w.Core.DismissWelcome, func() { w.Open(screen.Activity, "") })
	}
	last := &widget.Button{Text: say.Text("Skip for now"), Importance: widget.LowImportance, OnTapped: leave}
	title := say.Text("Welcome to Gatehouse")
	if done.Done() {
		title, last = say.Text("You are all set"), look.Primary(say.Text("Open Activity"), leave)
	}
	head := look.Column(look.Gap, container.NewCenter(emblem()), look.Title(title).Centred(),
		look.Text(say.Text("It stands between AI agents and your accounts. It keeps the keys, and asks you before anything that matters.")).In(look.ColorMuted).Centred())
	return look.Scroll(look.Pad(look.Margin, look.Margin, look.Column(look.Margin, look.Pad(2*look.Margin, 0, head), look.List(rows...), container.NewCenter(last))))
}

func (s step) row(number int, next bool) fyne.CanvasObject {
	const size = 32
	button, tone := look.Button(s.action, s.do), look.Neutral
	if next {
		button, tone = look.Primary(s.action, s.do), look.Info
	}
	var sign fyne.CanvasObject = look.Strong(strconv.Itoa(number)).In(tone.Text).Word()
	if s.done {
		tone, sign = look.Good, widget.NewIcon(theme.NewSuccessThemedResource(theme.ConfirmIcon()))
	}
	disc := container.NewGridWrap(fyne.NewSquareSize(size), container.NewStack(look.NewFace(tone.Fill, "", size/2), container.NewCenter(sign)))
	text := look.Pad(look.Gap, 0, look.Column(look.Tight, look.Strong(s.title), look.Note(s.text)))
	return look.Pad(0, 6, container.NewBorder(nil, nil, look.Beside(disc), nil, look.Row(text, button)))
}

func emblem() fyne.CanvasObject {
	return container.NewGridWrap(fyne.NewSquareSize(72), widget.NewIcon(fyne.NewStaticResource("app.png", assets.App)))
}
