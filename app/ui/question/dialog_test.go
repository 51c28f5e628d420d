package question

import (
	"math/rand/v2"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"gatehouse/sandbox/guard"
)

func TestEachWayToAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		do     func(*fixture)
		choice guard.Choice
	}{
		"click Allow":     {func(f *fixture) { f.click(f.dialog.form.allow) }, guard.Allow},
		"the allow keys":  {func(f *fixture) { f.chord(allowKeys) }, guard.Allow},
		"click Deny":      {func(f *fixture) { f.click(f.dialog.form.deny) }, guard.Deny},
		"Escape":          {func(f *fixture) { f.press(fyne.KeyEscape) }, guard.Deny},
		"Enter":           {func(f *fixture) { f.press(fyne.KeyReturn) }, guard.Deny},
		"click Stop task": {func(f *fixture) { f.click(f.dialog.form.stop) }, guard.Stop},
		"the stop keys":   {func(f *fixture) { f.chord(stopKeys) }, guard.Stop},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			q := f.ask(refund("{}"))
			f.pass(calm)
			c.do(f)
			q.want(c.choice, guard.Once)
		})
	}
}

func TestDialogSaysWhoWhereWhatAndWhy(t *testing.T) {
	f := newFixture(t)
	f.ask(refund(`{"order":7}`))
	form := f.dialog.form
	for _, want := range []string{"claude-desktop", "Example shop", "https://api.shop.example", "services.shop.writes"} {
		f.wantText(&form.sheet, want)
	}
	for _, want := range []string{"not by Gatehouse", `"order": 7`} {
		f.wantText(&form.reader.sheet, want)
	}
	f.clock = f.dialog.question.asked.Expires
	f.pass(-61 * time.Second)
	if got := form.deny.label.Text; got != "Deny  1:01" {
		t.Errorf("the countdown reads %q", got)
	}
}

func TestAllowWaitsForAMomentOfCalm(t *testing.T) {
	for name, disturb := range map[string]func(*fixture){
		"typing":       func(f *fixture) { f.press(fyne.KeyA) },
		"being raised": func(f *fixture) { f.Raise() },
		"getting the focus": func(f *fixture) {
			f.app.Lifecycle().(interface{ OnEnteredForeground() func() }).OnEnteredForeground()()
		},
		"another scope": func(f *fixture) { f.chord(scopeKeys[1]); f.chord(scopeKeys[0]) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			q, allow := f.ask(refund("{}")), f.dialog.form.allow
			f.click(allow)
			q.wantWaiting("as it appeared")
			f.pass(calm)
			disturb(f)
			f.pass(calm - 1)
			f.click(allow)
			q.wantWaiting("just after " + name)
			if allow.style != disabledButton {
				t.Error("Allow does not look disabled")
			}
			f.pass(1)
			f.click(allow)
			q.want(guard.Allow, guard.Once)
		})
	}
}

func TestNoTypingApprovesOrWidensTheScope(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	keys := []fyne.KeyName{fyne.KeyTab, fyne.KeyTab, fyne.KeySpace, fyne.KeySpace, fyne.KeyReturn, fyne.KeyEnter, fyne.KeyA, fyne.KeyY, fyne.Key3, fyne.KeyRight, fyne.KeyDown}
	q := f.ask(refund("{}"))
	for range 500 {
		f.pass(time.Duration(random.Int64N(int64(2 * calm))))
		f.press(keys[random.IntN(len(keys))])
		if f.dialog.form.scope != 0 {
			t.Fatal("typing changed the scope")
		}
		if !q.waiting() {
			q.want(guard.Deny, guard.Once)
			q = f.ask(refund("{}"))
		}
	}
}

func TestEnterInTheMiddleOfTypingIsNoAnswer(t *testing.T) {
	f := newFixture(t)
	q := f.ask(refund("{}"))
	f.pass(calm)
	f.press(fyne.KeyO, fyne.KeyK, fyne.KeyReturn)
	q.wantWaiting("after typing and Enter")
}

func TestQuestionsComeOneAtATime(t *testing.T) {
	f := newFixture(t)
	first, second := f.ask(refund("first")), f.ask(refund("second"))
	form := f.dialog.form
	f.wantText(&form.reader.sheet, "first")
	f.wantText(&form.sheet, "1 more waiting")
	f.click(form.scopes[2])
	f.pass(calm)
	f.click(form.allow)
	f.click(form.allow)
	first.want(guard.Allow, guard.Always)
	f.update()
	f.wantText(&form.reader.sheet, "second")
	f.click(form.allow)
	second.wantWaiting("after a double click")
	for range 10 {
		f.pass(calm / 2)
		f.chord(allowKeys)
	}
	second.wantWaiting("while the keys are held down")
	f.pass(calm)
	f.chord(allowKeys)
	second.want(guard.Allow, guard.Once)
	if f.update(); f.dialog.question != nil || f.alerts != 1 {
		t.Errorf("the dialog shows %v after %d notifications, want nothing after one", f.dialog.question, f.alerts)
	}
}

func TestAYesToAWithdrawnQuestionGoesToNoOther(t *testing.T) {
	f := newFixture(t)
	harmless, other := f.ask(refund("harmless")), f.ask(refund("other"))
	f.pass(calm)
	harmless.withdraw()
	f.click(f.dialog.form.allow)
	other.wantWaiting("before the dialog changed")
	f.update()
	f.click(f.dialog.form.allow)
	other.wantWaiting("as the dialog changed")
}

func TestAWiderScopeShowsItsRule(t *testing.T) {
	f := newFixture(t)
	q := f.ask(refund("{}"))
	f.chord(scopeKeys[1])
	f.wantText(&f.dialog.form.sheet, "POST https://api.shop.example/v1/refunds, with any content")
	if got := f.dialog.form.allow.label.Text; got != "Allow for this task" {
		t.Errorf("the button reads %q", got)
	}
	f.pass(calm)
	f.chord(allowKeys)
	q.want(guard.Allow, guard.ForTask)
}

func TestOnlyWhatIsOfferedCanBeChosen(t *testing.T) {
	f := newFixture(t)
	q := f.ask(guard.Question{Kind: guard.KindResume, Summary: "Let agents work again"})
	f.pass(calm)
	f.chord(scopeKeys[2])
	f.chord(stopKeys)
	q.wantWaiting("after Stop task, with no task")
	f.pass(calm)
	f.click(f.dialog.form.allow)
	q.want(guard.Allow, guard.Once)
}
