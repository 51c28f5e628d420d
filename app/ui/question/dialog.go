package question

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"gatehouse/app/ask"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// calm is how long the dialog must have been unchanged, and the keyboard still, before
// Allow works: a click or a key that was meant for another window then approves nothing.
const calm = time.Second

// A question is a guard.Question that is ready to be drawn. Making one takes time in
// proportion to its text, so it is done off the UI thread.
type question struct {
	ask.View
	asked    guard.Question
	kind     kind
	routes   []route
	passages []passage
}

func prepare(q guard.Question) *question {
	prepared := &question{View: ask.Describe(q), asked: q, kind: kindOf(q), routes: routesOf(q)}
	if prepared.kind.boxless && len(prepared.Sections) > 0 {
		prepared.kind.boxless, prepared.kind.height = false, prepared.kind.height+2*minReader
	}
	for _, section := range prepared.Sections {
		// A diff comes first, since the figure above the box lists what the other sections do.
		if section.Diff {
			prepared.passages = slices.Insert(prepared.passages, 0, newPassage(section))
		} else {
			prepared.passages = append(prepared.passages, newPassage(section))
		}
	}
	return prepared
}

// dialog is the window that puts one question at a time to the person.
type dialog struct {
	window fyne.Window
	form   *form
	answer func(id string, answer guard.Answer) bool
	now    func() time.Time

	question  *question // nil while the window is hidden
	disturbed time.Time
}

// The keys that answer, beside Escape and Enter. Nobody presses these by accident while
// typing, and they are the same on every keyboard layout.
var (
	allowKeys = shortcut(fyne.KeyReturn, fyne.KeyModifierShift)
	stopKeys  = shortcut(fyne.KeyBackspace, fyne.KeyModifierShift)
	clearKeys = shortcut(fyne.Key9, fyne.KeyModifierShift)
	scopeKeys = []fyne.Shortcut{shortcut(fyne.Key1, 0), shortcut(fyne.Key2, 0), shortcut(fyne.Key3, 0)}
)

func shortcut(key fyne.KeyName, with fyne.KeyModifier) fyne.Shortcut {
	return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault | with}
}

// shortcutKey names fyne.KeyModifierShortcutDefault.
func shortcutKey() string {
	if runtime.GOOS == "darwin" {
		return "Cmd"
	}
	return "Ctrl"
}

// chord names the keys that hold Shift and the shortcut key with another.
func chord(key string) string { return shortcutKey() + "+Shift+" + key }

func newDialog(app fyne.App, answer func(string, guard.Answer) bool, now func() time.Time) *dialog {
	d := &dialog{window: app.NewWindow(say.Text("Gatehouse asks")), answer: answer, now: now}
	d.form = newForm(d.allow, d.deny, d.stop, d.clear, d.choose)
	d.window.SetPadded(false)
	d.window.SetFixedSize(true)
	d.window.SetContent(d.form)
	d.window.SetCloseIntercept(d.deny)

	keyboard := d.window.Canvas()
	keyboard.SetOnTypedKey(d.typedKey)
	keyboard.SetOnTypedRune(func(r rune) { d.typed(string(r)) })
	keyboard.AddShortcut(&fyne.ShortcutPaste{}, func(fyne.Shortcut) { d.typed(app.Clipboard().Content()) })
	keyboard.AddShortcut(allowKeys, d.whenCalm(d.allow))
	keyboard.AddShortcut(stopKeys, d.whenCalm(d.stop))
	keyboard.AddShortcut(clearKeys, d.whenCalm(d.clear))
	for i, keys := range scopeKeys {
		keyboard.AddShortcut(keys, func(fyne.Shortcut) { d.choose(i) })
	}
	return d
}

// show puts up q, with more questions behind it. A nil q hides the window.
func (d *dialog) show(q *question, more int) {
	previous := d.question
	d.question = q
	if q == nil {
		d.form.code = nil
		d.window.Hide()
		return
	}
	if q != previous {
		d.form.load(q)
		d.window.Resize(formSize(q))
		d.disturb()
	}
	d.form.setMore(more)
	if previous == nil {
		d.window.CenterOnScreen()
		d.window.Show()
		d.disturb() // a window can take a while to open, and the moment counts from then
	}
	if q != previous {
		takeSize(d.window, formSize(q))
	}
}

// tick brings the countdown and the state of Allow up to date.
func (d *dialog) tick() {
	if d.question == nil {
		return
	}
	d.form.deny.set(denyLabel(d.question.asked.Expires.Sub(d.now())), defaultButton)
	style := disabledButton
	if d.canAllow() {
		style = plainButton
	}
	d.form.allow.set(d.form.allowLabel(d.form.scope), style)
	label, _ := ask.ClearWords()
	d.form.clear.set(label, style)
}

func countdown(left time.Duration) string {
	seconds := int(max(0, left+time.Second-1) / time.Second)
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func (d *dialog) isCalm() bool { return d.now().Sub(d.disturbed) >= calm }

func (d *dialog) canAllow() bool {
	return d.question != nil && d.isCalm() && (!d.question.Code || len(d.form.code) > 0)
}

func (d *dialog) disturb() {
	d.disturbed = d.now()
	d.tick()
}

// whenCalm starts the wait again at every press, so a key that is held down cannot
// answer one question after another.
func (d *dialog) whenCalm(action func()) func(fyne.Shortcut) {
	return func(fyne.Shortcut) {
		if d.isCalm() {
			action()
		}
		d.disturb()
	}
}

func (d *dialog) typedKey(e *fyne.KeyEvent) {
	switch e.Name {
	case fyne.KeyEscape:
		d.deny()
	case fyne.KeyReturn, fyne.KeyEnter:
		// A refusal lasts for the task, so an Enter that ends a sentence elsewhere is no answer.
		if d.wantsCode() {
			d.whenCalm(d.allow)(nil)
		} else {
			d.whenCalm(d.deny)(nil)
		}
	case fyne.KeyBackspace:
		d.form.setCode(d.form.code[:max(0, len(d.form.code)-1)])
		d.tick()
	default:
		d.form.reader.scrollByKey(e.Name)
	}
}

func (d *dialog) choose(scope int) {
	if d.question != nil && scope < len(d.question.Scopes) && scope != d.form.scope {
		d.form.setScope(scope)
		d.disturb()
	}
}

func (d *dialog) allow() {
	if d.canAllow() {
		d.reply(guard.Answer{Choice: guard.Allow, Scope: d.question.Scopes[d.form.scope].Scope, Code: string(d.form.code)})
	}
}

// clear lets the action go on, so it waits as a yes does.
func (d *dialog) clear() {
	if d.canAllow() && d.question.CanClear {
		d.reply(guard.Answer{Choice: guard.Clear})
	}
}

func (d *dialog) deny() { d.reply(guard.Answer{Choice: guard.Deny}) }

func (d *dialog) stop() {
	if d.question != nil && d.question.CanStop {
		d.reply(guard.Answer{Choice: guard.Stop})
	}
}

// reply answers the question that is on screen, by its ID. If that one has just ended,
// the answer goes nowhere.
func (d *dialog) reply(answer guard.Answer) {
	if d.question != nil {
		d.answer(d.question.asked.ID, answer)
	}
}
