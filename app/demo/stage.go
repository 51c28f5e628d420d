package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/app/drill"
	"gatehouse/app/tools"
	"gatehouse/browser/chrome"
	"gatehouse/internal/say"
	"gatehouse/sandbox/fault"
)

// scene is one part of the story.
type scene struct {
	title string
	play  func(*stage)
}

// performance is how the story went.
type performance struct {
	seen      []byte   // all that the agent was told
	total     int      // of the orders, in cents, as the agent worked it out
	ended     ending   // why the person's side ended the story, if it did
	mishap    error    // what kept the story from being played as written
	unplayed  []string // the titles of the scenes that were left out
	noBrowser bool     // none is installed, so its scenes are among those
}

// over reports whether the story has been cut short.
func (p performance) over() bool { return p.ended != "" || p.mishap != nil }

// ending is a way in which the person cuts the story short.
type ending string

const (
	endStopped    ending = "stopped"
	endUnanswered ending = "unanswered"
	endQuit       ending = "quit"
)

func (e ending) String() string {
	return map[ending]string{
		endStopped:    say.Text("The task was stopped, so the story ends here."),
		endUnanswered: say.Text("Nobody answered in time, so nothing was sent and the task has stopped. The story ends here."),
		endQuit:       say.Text("Gatehouse has quit, so the story ends here."),
	}[e]
}

// stage is what scenes are played on. Once the story is over its methods do
// nothing, so that a scene reads as a plain list of steps.
type stage struct {
	performance
	ctx      context.Context
	screen   *screen
	audience func(Event) // a window, if there is one
	agent    *drill.Agent
	approver approver
	address  string // where the review says to send the orders

	ratesURL  string
	portalURL string
	snapshot  string // the last that the agent was given
	// phone is for the person's eyes. Nothing of it goes into a call.
	phone func() (code string, sent bool)
}

// perform plays the story through a `gatehouse mcp` of its own.
func perform(ctx context.Context, s *screen, w *world, host *host) performance {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-host.done:
			cancel()
		case <-ctx.Done():
		}
	}()
	command, err := bridgeCommand(w.home)
	if err != nil {
		return performance{mishap: err}
	}
	var said bytes.Buffer
	command.Stderr = &said
	st := newStage(ctx, s, w, host.approver)
	st.performThrough(&sdk.CommandTransport{Command: command})
	if st.agent.Connected() {
		st.seen = append(st.seen, said.Bytes()...)
	}
	return st.performance
}

func newStage(ctx context.Context, s *screen, w *world, by approver) *stage {
	st := &stage{ctx: ctx, screen: s, approver: by, ratesURL: w.rates.URL, portalURL: w.portal.URL, phone: w.billing.phone}
	st.agent = &drill.Agent{Pending: st.stillWaiting}
	return st
}

func (st *stage) performThrough(bridge sdk.Transport) {
	if st.mishap = st.agent.Connect(st.ctx, "Scripted demo agent", bridge); st.mishap != nil {
		return
	}
	_, missing := chrome.Find("")
	st.play(story(), browserStory(), missing)
	st.agent.Close()
	st.seen = st.agent.Seen()
}

// play plays the scenes, and then those in the browser, unless missing says why there is none.
func (st *stage) play(scenes, inBrowser []scene, missing error) {
	if missing == nil {
		scenes = slices.Concat(scenes, inBrowser)
	}
	for i, scene := range scenes {
		if st.rest(); st.over() {
			st.unplayed = append(st.unplayed, scene.title)
			continue
		}
		st.screen.heading(fmt.Sprintf("%d of %d · %s", i+1, len(scenes), scene.title))
		st.tell(Event{Kind: Scene, Text: scene.title, Number: i + 1, Of: len(scenes)})
		scene.play(st)
	}
	if !st.over() {
		_, st.mishap = st.agent.Call(st.ctx, tools.TaskEnd, map[string]any{})
	}
	if st.ended != "" {
		st.screen.blank()
		st.screen.say(st.ended.String())
	}
	if missing != nil {
		st.leaveOut(inBrowser, missing)
	}
}

func (st *stage) leaveOut(inBrowser []scene, why error) {
	st.noBrowser = true
	for _, scene := range inBrowser {
		st.unplayed = append(st.unplayed, scene.title)
	}
	// The demo has a home of its own, so a path in the person's settings would not help it.
	if missing, ok := errors.AsType[*chrome.MissingError](why); ok {
		why = missing.Err
	}
	st.screen.heading("The browser's scenes")
	st.screen.say("They cannot be played: " + why.Error())
}

func (st *stage) rest() {
	if st.over() {
		return
	}
	select {
	case <-st.ctx.Done():
		st.ended = endQuit
	case <-time.After(st.screen.pause):
	}
}

func (st *stage) stillWaiting() {
	if st.approver != terminal { // there the cursor is in the question's prompt
		st.screen.aside("Still pending, so the agent calls `wait`.")
	}
}

// step is one call of the agent's.
type step struct {
	say  string
	tool string // run_script, if empty
	args map[string]any
	code string // a script, which is shown and joins the arguments
	// asks marks a call that waits for the person.
	asks bool
	// page marks a call of the browser's, whose result is text.
	page bool
	// into receives the result, and brief words it in place of its JSON.
	into  any
	brief func() string
}

// do plays a step. A refusal is a part of the story. Any other failure is a
// mishap, since an attack that never ran would prove nothing.
func (st *stage) do(s step) (got drill.Outcome) {
	if st.over() {
		return got
	}
	got, err := st.call(s)
	switch {
	case st.ctx.Err() != nil:
		st.ended = endQuit
		return got
	case err != nil:
		st.mishap = err
		return got
	case s.page:
		st.screen.page(got.Text, got.Code != "")
	case got.Code == "":
		st.mishap = st.showResult(s, got)
	default:
		st.screen.refusal(got.Text)
	}
	st.tellResult(s, got)
	switch got.Code {
	case "", fault.Denied, fault.Rejected:
	case fault.Stopped:
		st.ended = endStopped
	case fault.Unanswered:
		st.ended = endUnanswered
	default:
		st.mishap = errors.New(got.Text)
	}
	st.rest()
	return got
}

func (st *stage) call(s step) (drill.Outcome, error) {
	if s.tool == "" {
		s.tool = "run_script"
	}
	if s.args == nil {
		s.args = map[string]any{}
	}
	st.tell(Event{Kind: Began, Text: s.say})
	st.screen.paragraph(s.say)
	st.screen.call(s.tool, s.args)
	if s.code != "" {
		s.args["code"] = s.code
		st.screen.code(s.code)
		st.rest()
	}
	if s.asks && st.audience != nil { // the dialog will cover the story
		st.rest()
		st.rest()
	}
	if s.asks && st.approver == dialog {
		st.tell(Event{Kind: Asks})
		st.screen.aside("Gatehouse is waiting for you. Answer in its dialog.")
	}
	return st.agent.Call(st.ctx, s.tool, s.args)
}

func (st *stage) showResult(s step, got drill.Outcome) error {
	text := string(got.Result())
	if s.into != nil {
		if err := json.Unmarshal(got.Result(), s.into); err != nil {
			return fmt.Errorf("read the result %.200q: %w", text, err)
		}
	}
	if s.brief != nil {
		text = s.brief()
	}
	st.screen.result(text)
	return nil
}
