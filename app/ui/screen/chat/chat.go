// Package chat is the screen on which the person talks with the built-in agent.
package chat

import (
	"context"
	"reflect"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/chat"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/activity"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// frame is the least time between two drawings of an answer that streams.
const frame = 60 * time.Millisecond

type view struct {
	env   *screen.Env
	chat  *chat.Chat
	state chat.State
	// model is the model's name, and noModel why there is none. Both are empty until it is known.
	model   string
	noModel error

	transcript          *transcript
	composer            *composer
	pickers             *pickers
	send, stop, restart *widget.Button
	empty, news, cost   *fyne.Container
	foot, body          *fyne.Container
	drawn               []any // what all but the transcript was drawn from
}

// New builds the screen.
func New(env *screen.Env) fyne.CanvasObject {
	v := &view{env: env, chat: env.Core.Chat(), pickers: newPickers(env), empty: container.NewStack(), news: look.Column(6), cost: look.Column(look.Tight)}
	v.transcript = newTranscript(v.draw)
	v.composer = newComposer(v.submit, v.transcript.turn)
	v.composer.Text, v.composer.PlaceHolder = v.chat.Draft(), say.Text("Enter sends. Shift+Enter starts a new line.")
	v.composer.grow()
	v.composer.OnChanged = func(text string) {
		if v.chat.SetDraft(text); v.composer.grow() {
			v.layOut()
		}
	}
	v.send, v.stop = look.Primary(say.Text("Send"), v.submit), look.Danger(say.Text("Stop"), v.chat.Stop)
	v.restart = look.Button(say.Text("New conversation"), v.confirmRestart)
	controls := look.Row(container.NewBorder(nil, nil, v.pickers.Container, nil, inset(0, 8, look.Row(v.cost))), container.NewStack(v.send, v.stop))
	v.foot = container.New(layout.NewCustomPaddedLayout(0, 16, look.Margin, look.Margin), look.Column(8, v.news, v.composer, controls))
	v.body = container.NewBorder(nil, v.foot, nil, nil, v.transcript.Container, v.empty)
	state, _ := v.chat.State()
	v.show(state)

	go v.follow()
	// A file that is exported no longer waits.
	screen.Follow(env, func(context.Context) (struct{}, error) {
		if state, _ := v.chat.State(); !state.Busy {
			v.chat.CountFiles()
		}
		return struct{}{}, nil
	}, func(struct{}, error) {})
	go func() {
		name, err := v.chat.Model(env.Context)
		env.Do(func() {
			v.model, v.noModel = name, err
			v.show(v.state)
			v.focus()
		})
	}()
	return look.Page(say.Text("Chat"), say.Text("Gatehouse's own agent, under the same policy as any other."), v.body, v.restart)
}

func (v *view) follow() {
	var split splitter
	for ; ; time.Sleep(frame) {
		state, changed := v.chat.State()
		rows := split.rows(state)
		v.env.Do(func() {
			v.show(state)
			v.transcript.show(rows)
		})
		select {
		case <-changed:
		case <-v.env.Context.Done():
			return
		}
	}
}

// show draws all but the transcript, if any of that has changed.
func (v *view) show(state chat.State) {
	v.state = state
	blank := len(state.Entries) == 0
	state.Entries = nil
	now := []any{state, blank, v.model, v.noModel}
	if reflect.DeepEqual(now, v.drawn) {
		return
	}
	v.drawn = now
	v.pickers.show(state)
	v.send.Hidden, v.stop.Hidden, v.restart.Hidden = state.Busy, !state.Busy, blank
	v.foot.Hidden, v.empty.Hidden = blank && v.noModel != nil, !blank
	v.empty.Objects, v.news.Objects, v.cost.Objects = []fyne.CanvasObject{v.welcome()}, v.banners(), nil
	if cost := state.Cost; state.Task != "" {
		v.cost.Objects = []fyne.CanvasObject{
			look.Note(say.Text("%s spent of %s", state.Spent(), cost.Cap)).Line(), look.Meter(float64(cost.Spent) / float64(max(1, cost.Cap))),
		}
	}
	v.layOut()
	if content := v.env.Window.Content(); content != nil {
		content.Refresh() // the button beside the title
	}
}

// layOut goes twice, since a banner's height follows from its width.
func (v *view) layOut() {
	v.body.Refresh()
	v.body.Refresh()
}

func (v *view) welcome() fyne.CanvasObject {
	switch {
	case v.noModel != nil:
		hint := say.Text("The built-in agent needs a language model: a key from a provider, or a model on this computer.")
		if !fault.Is(v.noModel, fault.NotConnected) {
			hint = chat.Explain(v.noModel).Detail
		}
		return look.Empty(theme.AccountIcon(), say.Text("No model is set up"), hint, look.Primary(say.Text("Set up a model"), v.setUpModel))
	case v.model == "":
		return layout.NewSpacer()
	case v.state.Folder != "":
		return look.Empty(theme.FolderOpenIcon(), say.Text("What should the agent do?"),
			say.Text("It can read, but not change, the files in %s. All that it reads goes to the model %s.", v.state.Folder, v.model))
	}
	return look.Empty(theme.MailComposeIcon(), say.Text("What should the agent do?"),
		say.Text("To let it read your files, choose a folder or drop one here. All that it reads goes to the model %s.", v.model))
}

func (v *view) banners() (banners []fyne.CanvasObject) {
	state := v.state
	if state.Files > 0 && !state.Busy {
		banners = append(banners, look.Banner(look.Info, say.Count(state.Files, "The agent has made %d file.", "The agent has made %d files."),
			look.Button(say.Text("Review files"), func() { activity.ReviewFiles(v.env, state.Task) })))
	}
	switch {
	case state.Ended:
		banners = append(banners, look.Banner(look.Caution, say.Text("This conversation was stopped, and cannot go on.")))
	case state.Question != "":
		banners = append(banners, look.Banner(look.Caution, say.Text("The agent waits for your answer, in another window.")))
	case state.Busy:
		banners = append(banners, look.Note(say.Text("The agent is working…")))
	}
	return banners
}

func (v *view) setUpModel() { v.env.Open(screen.Accounts, policies.ModelService) }

func (v *view) focus() {
	if window := v.env.Window.Canvas(); !v.foot.Hidden && window.Overlays().Top() == nil {
		window.Focus(v.composer)
	}
}

func (v *view) submit() {
	if err := v.chat.Send(v.composer.Text); err != nil {
		v.env.Tell(say.Text("The message was not sent"), err.Error())
		return
	}
	v.composer.SetText("")
	v.transcript.following = true
	v.focus()
}

func (v *view) confirmRestart() {
	v.env.Confirm(say.Text("Start a new conversation?"), say.Text("This one ends, and its text is not kept. The files that it made stay in Activity."),
		say.Text("Start anew"), func() {
			go v.chat.Reset()
			v.focus()
		})
}
