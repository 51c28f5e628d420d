package handover_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"gatehouse/browser/handover"
	"gatehouse/browser/sight"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const signIn = `<form method=post action=/in><input name=user><input name=v type=password>
	<button type=button onclick="v.type='text'">Show</button><button>Go</button></form>`

func TestAPasswordIsASecretBeforeItIsSentAndItsBeginningIsNone(t *testing.T) {
	r := newRig(t, map[string]string{"/": signIn})
	var view guard.View
	r.hand(func(s seat) {
		view = s.View
		s.click(0)
		s.write("maria")
		s.press("Tab")
		s.write("pass")
		s.click(2)
		s.click(1)
		s.write("Жук注x")
		s.press("Backspace")
		s.Send(guard.Input{Gesture: guard.Type, Text: "-77\n"})
		s.click(3)
		s.wantArrival("passЖук注-77 masked=true")
		s.must(s.config.Tabs.Await(s.ctx, func() bool { return strings.HasSuffix(s.tab.Main.Document().URL, "/in") }))
	})
	if got, want := r.config.Secrets.Theirs(), []string{"passЖук注-77", "0123456789abcdef"}; !slices.Equal(got, want) {
		t.Errorf("the secrets are %q, want %q", got, want)
	}

	r.open("a.test")
	view.Send(guard.Input{Gesture: guard.Press, X: 150, Y: 25})
	if _, err := view.Next(r.ctx); err == nil {
		t.Error("the view outlives its question")
	}
}

func TestACodeInBoxesOfAnotherSitesFrameIsASecret(t *testing.T) {
	r := newRig(t, map[string]string{
		"/": `<iframe src="http://b.test:PORT/boxes"></iframe>`,
		"/boxes": `<body style="display:flex;overflow:hidden" oninput="event.target.nextSibling?.focus(); window.v = (window.v ?? '') + event.data; event.target.value = '';
			if (v.length == 4) fetch('/', {method: 'POST', body: new URLSearchParams({v})})">` + strings.Repeat(`<input maxlength=1 style="flex:none">`, 4),
	})
	r.hand(func(s seat) {
		s.click(0)
		s.until(func(scene guard.Scene) bool {
			return scene.FrameOrigin == s.origin("b.test") && scene.Origin == s.origin("a.test")
		})
		s.write("4817")
		<-s.arrived
	})
	if !slices.Contains(r.config.Secrets.Theirs(), "4817") {
		t.Errorf("the secrets are %q", r.config.Secrets.Theirs())
	}
}

func TestTheViewFollowsAPopUpAndComesBack(t *testing.T) {
	r := newRig(t, map[string]string{
		"/": `<button onclick="window.open('http://b.test:PORT/form', '', 'width=500,height=500')">Open</button>`, "/form": signIn, "/in": `<script>window.close()</script>`,
	})
	r.hand(func(s seat) {
		s.click(0)
		s.until(func(scene guard.Scene) bool {
			return scene.PopUp && scene.Origin == s.origin("b.test") && scene.JPEG != nil
		})
		s.loaded(s.config.Tabs.List()[1])
		s.click(1)
		s.write("short")
		s.press("Enter")
		s.wantArrival("short masked=true")
		s.until(func(scene guard.Scene) bool {
			return !scene.PopUp && scene.Origin == s.origin("a.test") && scene.JPEG != nil
		})
	})
}

func TestSelectsDialogsAndTheWheelWork(t *testing.T) {
	r := newRig(t, map[string]string{"/": `<script>const send = (v) => fetch('/', {method: 'POST', body: new URLSearchParams({v})})</script>
		<select onchange="send(this.value)"><option>red<option disabled>green<option>blue</select>
		<button onclick="send(prompt('PIN?'))">Ask</button><div style="height:9999px"></div>
		<script>addEventListener('scroll', () => send('scrolled'), {once: true})</script>`})
	r.hand(func(s seat) {
		s.click(0)
		if list := s.until(func(scene guard.Scene) bool { return scene.Prompt != nil }).Prompt; !slices.Equal(list.Options, []string{"red", "blue"}) {
			t.Errorf("the list has %q", list.Options)
		}
		s.Send(guard.Input{Gesture: guard.Accept, Option: 1})
		s.wantArrival("blue masked=false")
		s.click(1)
		s.until(func(scene guard.Scene) bool {
			return scene.Prompt != nil && scene.Prompt.Text == "PIN?" && scene.Prompt.WantsText
		})
		s.Send(guard.Input{Gesture: guard.Accept, Text: "90210"})
		s.wantArrival("90210 masked=true")
		s.until(func(scene guard.Scene) bool { return scene.Prompt == nil })
		s.Send(guard.Input{Gesture: guard.Wheel, X: 400, Y: 200, DY: 300})
		s.wantArrival("scrolled masked=false")
	})
}

func TestOnlyThePersonFreesAPage(t *testing.T) {
	r := newRig(t, map[string]string{"/": signIn})
	r.person = func(q guard.Question) guard.Answer {
		seat{r, q.Human.View}.until(func(scene guard.Scene) bool { return scene.JPEG != nil })
		return guard.Answer{}
	}
	_, err := handover.New(r.config).Pause(r.ctx, r.tab, "captcha", "", nil)
	r.wantFault(err, fault.Rejected, "refused")
	_, err = handover.New(r.config).Pause(r.ctx, r.tab, "dance", "", nil)
	r.wantFault(err, fault.Invalid, "kind is")
	blind := r.config
	blind.CanShow = false
	_, err = handover.New(blind).Pause(r.ctx, r.tab, "login", "", nil)
	r.wantFault(err, fault.Unanswered, "gatehouse-tray")
	if r.begun.Load() != 0 {
		t.Error("the page was freed though the person did nothing")
	}

	r.person = func(guard.Question) guard.Answer { return guard.Answer{Choice: guard.Allow, KeepLogin: "shop"} }
	r.config.Keep = func(_ context.Context, name string, sites []string) error { return errors.New(name + " " + sites[0]) }
	text, err := handover.New(r.config).Pause(r.ctx, r.tab, "login", "", nil)
	if err != nil || r.begun.Load() != 1 || !strings.Contains(text, "failed, so tell them: shop http://a.test") {
		t.Errorf("got %q and %v, after %d beginnings", text, err, r.begun.Load())
	}
}

func TestACodeGoesOnlyWhereTheQuestionSaid(t *testing.T) {
	r := newRig(t, map[string]string{"/": `<input aria-label="Your number"><button>Go</button>`})
	h := handover.New(r.config)
	enter := func(selector, code string, meanwhile func()) (string, error) {
		field, err := r.config.Sight.Resolve(r.ctx, r.tab, selector)
		r.must(err)
		r.person = func(q guard.Question) guard.Answer {
			if q.Human.Origin != r.tab.Main.Document().Origin || !strings.Contains(q.Human.Field, "Your number") || q.Human.View != nil {
				t.Errorf("the question is %+v", q.Human)
			}
			meanwhile()
			return guard.Answer{Choice: guard.Allow, Code: code}
		}
		return h.Pause(r.ctx, r.tab, "code", "", &field)
	}
	wantValue := func(want string) {
		t.Helper()
		var got string
		if r.must(r.tab.Main.Call(r.ctx, &got, `() => document.querySelector("input").value`)); got != want {
			t.Errorf("the field holds %q, want %q", got, want)
		}
	}

	_, err := h.Pause(r.ctx, r.tab, "code", "", nil)
	r.wantFault(err, fault.Invalid, "needs a target")
	_, err = enter("button", "111111", func() { t.Error("the person was asked for a button's code") })
	r.wantFault(err, fault.Invalid, "not a text field")
	_, err = enter("input", "12\n34", func() {})
	r.wantFault(err, fault.Invalid, "no code")
	_, err = enter("input", "222222", func() { r.open("b.test") })
	r.wantFault(err, fault.NotFound, "page changed")
	_, err = enter("input", "333333", func() { r.must(r.tab.Main.Call(r.ctx, nil, `() => { document.body.innerHTML += "" }`)) })
	r.wantFault(err, fault.NotFound, "page changed")
	wantValue("")

	text, err := enter("input", " 493 817 ", func() {})
	r.must(err)
	wantValue("493 817")
	snapshot, err := r.config.Sight.Snapshot(r.ctx, r.tab, sight.Options{})
	if all := text + snapshot + r.config.Secrets.Mask("493817"); err != nil || strings.Contains(all, "493") {
		t.Errorf("the code shows (%v):\n%s", err, all)
	}
}
