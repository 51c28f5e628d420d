package question

import (
	"context"
	"image"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"gatehouse/sandbox/guard"
)

// stillView shows nothing by itself, and keeps what it is sent.
type stillView struct{ sent []guard.Input }

func (v *stillView) Send(in guard.Input) { v.sent = append(v.sent, in) }

func (v *stillView) Next(ctx context.Context) (guard.Scene, error) {
	<-ctx.Done()
	return guard.Scene{}, ctx.Err()
}

func human(need string, view guard.View) guard.Question {
	return guard.Question{Kind: guard.KindHuman, Task: "t3", Client: "agent", Summary: "Sign in", Human: &guard.Human{
		Need: need, Origin: "https://www.shop.example", Reason: strings.Repeat("trust me\n", 100), Field: "Code", View: view,
	}}
}

func (a asked) wantAnswer(want guard.Answer) {
	a.f.t.Helper()
	if want.Scope = guard.Once; a.waiting() {
		a.f.t.Fatalf("the question still waits, want %+v", want)
	} else if got := <-a.answer; got != want {
		a.f.t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestKeysInTheLiveWindowGoToThePageAndAnswerNothing(t *testing.T) {
	f, view := newFixture(t), &stillView{}
	handed, other := f.ask(human("login", view)), f.ask(refund("{}"))
	live := f.live
	host := strings.Repeat("bank.example.", 30) + "evil.example"
	live.show(guard.Scene{Origin: "https://" + host, Width: 1920, Height: 1080}, image.NewRGBA(image.Rect(0, 0, 16, 9)))
	f.pass(calm)
	f.wantText(&live.sheet, ".evil.example")
	if live.window.Canvas().Focused() != nil || f.dialog.question.asked.ID != other.id {
		t.Fatal("the page should have no keys before a click, and the other question its dialog")
	}

	live.screen.MouseDown(&desktop.MouseEvent{Button: desktop.MouseButtonPrimary, PointEvent: fyne.PointEvent{Position: fyne.NewPos(100, 50)}})
	keyboard := live.window.Canvas().Focused()
	keyboard.TypedRune('ж')
	keyboard.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEscape})
	keyboard.(fyne.Shortcutable).TypedShortcut(shortcut(fyne.KeyReturn, 0))
	clipboard := test.NewClipboard()
	clipboard.SetContent("pasted")
	keyboard.(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutPaste{Clipboard: clipboard})
	if want := []guard.Input{
		{Gesture: guard.Press, X: 200, Y: 100}, {Gesture: guard.Type, Text: "ж"}, {Gesture: guard.Key, Text: "Escape"},
		{Gesture: guard.Key, Text: "Enter", Control: true}, {Gesture: guard.Type, Text: "pasted"},
	}; !slices.Equal(view.sent, want) {
		t.Errorf("the page got %+v, want %+v", view.sent, want)
	}
	handed.wantWaiting("after keys")
	other.wantWaiting("after keys in the live window")

	test.Tap(live.done)
	handed.wantAnswer(guard.Answer{Choice: guard.Allow})
	if f.update(); f.live != nil {
		t.Error("the window outlives its question")
	}
}

func TestALoginIsKeptOnlyUnderAGoodName(t *testing.T) {
	f := newFixture(t)
	handed := f.ask(human("login", &stillView{}))
	test.Tap(f.live.done)
	handed.wantWaiting("a click as the window opens")
	f.pass(calm)
	f.live.keep.SetChecked(true)
	f.wantText(&f.live.sheet, "[logins.shop-example]")
	f.live.name.SetText("../x")
	test.Tap(f.live.done)
	handed.wantWaiting("with a bad name")
	f.live.name.SetText(" Portal ")
	test.Tap(f.live.done)
	handed.wantAnswer(guard.Answer{Choice: guard.Allow, KeepLogin: "portal"})
}

func TestACodeIsTakenOnlyAfterACalm(t *testing.T) {
	f := newFixture(t)
	code := f.ask(human("code", nil))
	write := func(text string) {
		for _, r := range text {
			f.dialog.window.Canvas().OnTypedRune()(r)
		}
	}
	write("meant for a chat")
	f.press(fyne.KeyReturn)
	f.pass(calm)
	f.click(f.dialog.form.allow)
	code.wantWaiting("with no code")
	write("48170x")
	f.press(fyne.KeyBackspace, fyne.KeyReturn)
	code.wantAnswer(guard.Answer{Choice: guard.Allow, Code: "48170"})
}

func TestTheLiveViewIsAnsweredByKeysThatThePageNeverGets(t *testing.T) {
	for choice, keys := range map[guard.Choice]fyne.Shortcut{guard.Allow: allowKeys, guard.Deny: cancelKeys, guard.Stop: stopKeys} {
		for _, first := range []fyne.Shortcut{nil, pageKeys, keepKeys} {
			f, view := newFixture(t), &stillView{}
			handed, want := f.ask(human("login", view)), guard.Answer{Choice: choice}
			keyboard := f.live.window.Canvas()
			press := func(keys fyne.Shortcut) {
				if focused, ok := keyboard.Focused().(fyne.Shortcutable); ok {
					focused.TypedShortcut(keys)
				} else {
					keyboard.(fyne.Shortcutable).TypedShortcut(keys)
				}
			}
			if first != nil {
				f.pass(calm)
				if press(first); keyboard.Focused() == nil {
					t.Fatalf("%s gave the keyboard to nothing", first.ShortcutName())
				}
			}
			if first == keepKeys && choice == guard.Allow {
				want.KeepLogin = "shop-example"
			}
			for range 4 {
				f.pass(calm / 2)
				press(keys)
			}
			handed.wantWaiting("while the keys are held down")
			f.pass(calm)
			press(keys)
			handed.wantAnswer(want)
			if len(view.sent) > 0 {
				t.Errorf("the page got %v", view.sent)
			}
		}
	}
}

func TestASecondClickOnTheDialogDoesNotFinishTheLiveView(t *testing.T) {
	f := newFixture(t)
	handed := f.ask(human("login", &stillView{}))
	f.ask(refund("{}"))
	f.pass(calm)
	f.click(f.dialog.form.allow)
	f.update()
	test.Tap(f.live.done)
	handed.wantWaiting("as the dialog went")
}

func TestASecondClickOnDoneDoesNotAllowWhatWasBehind(t *testing.T) {
	f := newFixture(t)
	write, login := f.ask(refund("{}")), f.ask(human("login", &stillView{}))
	f.pass(calm)
	f.live.finish()
	login.want(guard.Allow, guard.Once)
	f.update()
	f.click(f.dialog.form.allow)
	write.wantWaiting("as the live view closed")
	f.pass(calm)
	f.click(f.dialog.form.allow)
	write.want(guard.Allow, guard.Once)
}
