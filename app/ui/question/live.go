package question

import (
	"context"
	"image"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/browser/logins"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// liveWindow is where the person works an agent's tab. Every key in it belongs to the
// page, but for a few that are held with Shift and the shortcut key.
type liveWindow struct {
	sheet
	window    fyne.Window
	question  *question
	view      guard.View
	answer    func(id string, answer guard.Answer) bool
	now       func() time.Time
	disturbed time.Time
	more      int
	endView   context.CancelFunc

	scene                            guard.Scene
	screen                           *screen
	prompt                           *promptCard // nil unless the page has one open
	back, reload, done, cancel, stop *button
	keep                             *widget.Check
	name                             *entry
	keys                             map[string]func() // by their shortcuts' names
}

func openLiveWindow(app fyne.App, q *question, answer func(string, guard.Answer) bool, now func() time.Time) *liveWindow {
	w := &liveWindow{window: app.NewWindow(say.Text("Gatehouse: over to you")), question: q, view: q.asked.Human.View, answer: answer, now: now}
	send := func(gesture guard.Gesture) func() { return func() { w.view.Send(guard.Input{Gesture: gesture}) } }
	refuse := func(choice guard.Choice) func() { return func() { answer(q.asked.ID, guard.Answer{Choice: choice}) } }
	w.screen = newScreen(w.view.Send, w.takeKeys, w.focusPage, w.Refresh)
	w.back, w.reload = newButton(say.Text("Back"), plainButton, send(guard.Back)), newButton(say.Text("Reload"), plainButton, send(guard.Reload))
	w.done = newButton(q.Yes, disabledButton, w.finish)
	w.cancel, w.stop = newButton("", plainButton, refuse(guard.Deny)), newButton(say.Text("Stop task"), dangerButton, refuse(guard.Stop))
	w.name = newEntry(false, w.takeKeys)
	w.name.SetText(suggestName(q.asked.Human.Origin))
	w.keep = widget.NewCheck(say.Text("Keep this login as:"), func(bool) { w.Refresh() })
	w.name.OnChanged = func(string) { w.Refresh() }
	w.setUp(w, w.drawLive)
	w.bindKeys()

	w.window.SetPadded(false)
	w.window.SetContent(w)
	w.window.SetCloseIntercept(refuse(guard.Deny))
	w.window.Resize(liveSize)
	w.window.CenterOnScreen()
	w.window.Show()
	w.disturb()

	var ctx context.Context
	ctx, w.endView = context.WithCancel(context.Background())
	go follow(ctx, w.view, w.show)
	return w
}

func (w *liveWindow) close() {
	w.endView()
	w.window.Close()
}

func (w *liveWindow) disturb() {
	w.disturbed = w.now()
	w.tick()
}

func (w *liveWindow) setMore(more int) {
	if more != w.more {
		w.more = more
		w.Refresh()
	}
}

func (w *liveWindow) show(scene guard.Scene, picture image.Image) {
	was := w.scene
	w.scene = scene
	w.screen.show(picture, scene.Width, scene.Height)
	if scene.Prompt != was.Prompt {
		w.prompt = nil
		if scene.Prompt != nil {
			w.prompt = newPromptCard(scene.Prompt, w.view.Send, w.takeKeys)
		}
	}
	if scene.Prompt != was.Prompt || scene.Origin != was.Origin || scene.FrameOrigin != was.FrameOrigin || scene.PopUp != was.PopUp {
		w.Refresh()
	}
}

// tick brings the countdown and the state of Done up to date.
func (w *liveWindow) tick() {
	w.cancel.set(cancelLabel(w.question.asked.Expires.Sub(w.now())), plainButton)
	style := disabledButton
	if w.canFinish() {
		style = defaultButton
	}
	w.done.set(w.question.Yes, style)
}

func cancelLabel(left time.Duration) string { return say.Text("Cancel") + "  " + countdown(left) }

func (w *liveWindow) isCalm() bool { return w.now().Sub(w.disturbed) >= calm }

func (w *liveWindow) canFinish() bool {
	return w.isCalm() && (!w.keep.Checked || logins.CheckName(w.loginName()) == nil)
}

// offersKeep is false for a CAPTCHA, which signs nobody in.
func (w *liveWindow) offersKeep() bool { return w.question.asked.Human.Need != guard.NeedCaptcha }

func (w *liveWindow) loginName() string { return strings.ToLower(strings.TrimSpace(w.name.Text)) }

func (w *liveWindow) finish() {
	answer := guard.Answer{Choice: guard.Allow}
	if w.keep.Checked {
		answer.KeepLogin = w.loginName()
	}
	if w.canFinish() {
		w.answer(w.question.asked.ID, answer)
	}
}

// suggestName makes a login's name of a whole host, so that one site cannot choose another's.
func suggestName(origin string) string {
	_, host, _ := strings.Cut(origin, "://")
	name := strings.NewReplacer(".", "-", ":", "-").Replace(strings.TrimPrefix(host, "www."))
	if logins.CheckName(name) != nil {
		return ""
	}
	return name
}
