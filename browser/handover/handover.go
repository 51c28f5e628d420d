// Package handover is pause_for_human: the person enters a code for a page, or
// works its tab in a live view, and the agent learns nothing that they type.
//
// Make one HandOver for a browser, and answer the tool with Pause. Meanwhile the
// caller keeps the agent's tools away from the browser, and calls no other Pause.
package handover

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/logins"
	"gatehouse/browser/secrets"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const (
	maxReason = 1000
	// closingWait bounds each step of taking a tab back.
	closingWait = 30 * time.Second
)

// Config connects a HandOver to its browser and task.
type Config struct {
	Conn    *chrome.Conn
	Guard   *guard.Guard
	Tabs    *tabs.Tabs
	Sight   *sight.Sight
	Secrets *secrets.Set
	// TypeInto enters text in a field, key by key, in place of what it holds.
	TypeInto func(ctx context.Context, field sight.Element, text string) error
	// Begin gives the page the person's freedom, and end takes it back and names the
	// sites visited. It is called when the person first touches the view or says that
	// they are done, so that a question that is only asked frees nothing.
	Begin func(ctx context.Context) (end func() (sites []string))
	// CanShow is set if the approver has a window, or is a program on stdio.
	CanShow bool
	// Keep saves a login.
	Keep func(ctx context.Context, name string, sites []string) error
}

// HandOver puts one browser in the person's hands.
type HandOver struct {
	config Config
	view   atomic.Pointer[view] // set during a Pause
}

// New returns the HandOver of a browser.
func New(config Config) *HandOver {
	h := &HandOver{config: config}
	relay(h, page.ScreencastFrame, (*view).pictureCame)
	relay(h, page.JavascriptDialogOpening, (*view).dialogOpened)
	relay(h, page.JavascriptDialogClosed, (*view).dialogClosed)
	return h
}

func relay[E any](h *HandOver, event cdp.Event[E], handle func(*view, chrome.Session, *E)) {
	chrome.On(h.config.Conn, event, func(session chrome.Session, e *E) {
		if v := h.view.Load(); v != nil {
			v.update(func() { handle(v, session, e) })
		}
	})
}

var summaries = map[string]string{
	guard.NeedCaptcha: "Solve a CAPTCHA for an agent",
	guard.NeedLogin:   "Sign in for an agent",
	guard.NeedOther:   "Help an agent with a page",
}

// Pause asks the person for what is needed, and returns what to tell the agent.
// Only a code has a target.
func (h *HandOver) Pause(ctx context.Context, tab *tabs.Tab, need, reason string, target *sight.Element) (string, error) {
	human := &guard.Human{Need: need, Reason: plain.Clip(h.config.Secrets.Mask(reason), maxReason), Origin: originOf(tab.Main.Document())}
	switch {
	case need == guard.NeedCode:
		return h.enterCode(ctx, human, target)
	case summaries[need] == "":
		return "", fault.New(fault.Invalid, "kind is captcha, code, login or other, not %.40q", need)
	case !h.config.CanShow:
		return "", fault.New(fault.Unanswered, "there is no window in which to show the person this page. "+
			"Ask them to start gatehouse-tray, then open the page and call this again")
	case human.Origin == "":
		return "", fault.New(fault.Invalid, "this tab shows no site. Open the page that needs the person, then call this again")
	}
	return h.handTab(ctx, tab, human)
}

func (h *HandOver) authorize(ctx context.Context, summary string, human *guard.Human) (*guard.Permit, error) {
	return h.config.Guard.Authorize(ctx, guard.Action{Use: &guard.Use{
		Tool: "pause_for_human", Kind: guard.KindHuman, Summary: summary, Human: human,
		Decision: policies.Decision{Verdict: policies.Ask, Rule: "pause_for_human", Reason: "the agent cannot go on without you"},
	}})
}

func (h *HandOver) handTab(ctx context.Context, tab *tabs.Tab, human *guard.Human) (string, error) {
	var end func() []string
	begin := sync.OnceFunc(func() { end = h.config.Begin(ctx) })
	permit, refusal := h.show(ctx, tab, human, begin)
	if refusal == nil {
		begin()
	}
	if end == nil {
		return "", refusal
	}
	// The person may have signed in, whatever they answered.
	sites := end()
	err := h.hide(ctx, sites)
	if refusal != nil {
		return "", refusal
	}
	permit.Finish(guard.Outcome{Err: err})
	if err != nil {
		return "", fault.New(fault.Network, "the browser failed as the person finished (%v). Open the page again", err)
	}
	return "The person is done, and the page is yours again." + h.keep(ctx, permit.Answer().KeepLogin, sites), nil
}

// show asks the question, and lets the person work the tab for as long as it is open.
func (h *HandOver) show(ctx context.Context, tab *tabs.Tab, human *guard.Human, begin func()) (*guard.Permit, error) {
	v := newView(h.config.Tabs, h.config.Secrets, tab)
	human.View = v
	h.view.Store(v)
	defer h.view.Store(nil)

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if errors.Is(v.follow(ctx), chrome.ErrGone) {
			cancel(fault.New(fault.Network, "the browser ended while the person had the page. Open the page again"))
		}
	}()
	person := &hands{view: v, begin: begin, typed: typed{secrets: h.config.Secrets, values: map[fieldID]string{}}}
	var working sync.WaitGroup
	working.Go(func() { person.work(ctx) })

	// The origin is in the summary so that a refusal holds for that origin alone.
	permit, err := h.authorize(ctx, summaries[human.Need]+" at "+human.Origin, human)
	v.close()
	if err != nil {
		cancel(nil)
	}
	defer time.AfterFunc(closingWait, func() { cancel(nil) }).Stop()
	working.Wait()
	person.typed.finish()
	return permit, err
}

// hide adds to the secrets what the person has left in the browser.
func (h *HandOver) hide(ctx context.Context, sites []string) error {
	// A call that is cancelled leaves its browser running.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closingWait)
	defer cancel()
	err := logins.HideCookies(ctx, h.config.Conn, sites, h.config.Secrets)
	for _, tab := range h.config.Tabs.List() {
		// A busy page loses nothing by this: the keys were noted as they went in.
		_ = h.config.Sight.CollectSecrets(ctx, tab)
	}
	return err
}

func (h *HandOver) keep(ctx context.Context, name string, sites []string) string {
	if name == "" {
		return ""
	}
	if err := h.config.Keep(ctx, name, sites); err != nil {
		return fmt.Sprintf(" They chose to keep this login, but that failed, so tell them: %s.", plain.Line(plain.Clip(h.config.Secrets.Mask(err.Error()), 500)))
	}
	return fmt.Sprintf(" They kept the login to %s. Tasks start with it if their policy has the line [logins.%s].", strings.Join(sites, " and "), name)
}
