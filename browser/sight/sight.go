// Package sight is all that an agent sees of a page: snapshots and their refs,
// what changed, search, Markdown and screenshots, with secrets hidden in each.
//
// Put Script in tabs.Config.Script, and make one Sight for the browser. Answer
// browser_snapshot with Snapshot, and each action and navigation with Changes.
// Turn a tool's target into an element with Resolve. Before Gatehouse types a
// secret of the person's, call HideField; while the person types, CollectSecrets.
//
// Every text that is returned is bounded, masked and escaped, and no line of a
// snapshot starts with anything of the page's. A page's title and URL are not
// part of it.
package sight

import (
	"context"
	"embed"
	"errors"
	"strings"
	"sync"
	"time"

	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

//go:embed page/*.js
var pageFiles embed.FS

// Script returns what must run in Gatehouse's world of each document, before the page does.
func Script() string { return script() }

// Only watch.js runs at once. The rest waits for the first call of sight().
var script = sync.OnceValue(func() string {
	read := func(names ...string) string {
		var source strings.Builder
		for _, name := range names {
			file, _ := pageFiles.ReadFile("page/" + name + ".js") // embedded, so it is there
			source.Write(file)
		}
		return source.String()
	}
	return ";(() => {\n'use strict';\n" + read("watch") +
		"function load() {\n" + read("dom", "secrets", "roles", "tree", "cover", "exports") + "return exported;\n}\n" +
		"let loaded;\nglobalThis.sight = () => loaded ??= load();\n})();\n"
})

// How long a page, and a frame within it, may take to answer.
const (
	pagePatience  = 30 * time.Second
	framePatience = 4 * time.Second
)

// Sight sees the tabs of one browser. It is safe for concurrent use.
type Sight struct {
	tabs          *tabs.Tabs
	secrets       *secrets.Set
	framePatience time.Duration

	// shooting lets one screenshot at a time cover the page.
	shooting sync.Mutex

	mu        sync.Mutex
	documents map[string]*document // by token
	places    map[string]place     // by ref
	told      map[toldKey]*told
	seen      map[*tabs.Tab]view
	lastRef   int // of all main frames, so that none is used twice
	lastFrame int
}

// New returns the Sight of a browser whose tabs run Script.
func New(all *tabs.Tabs, set *secrets.Set) *Sight {
	return &Sight{
		tabs: all, secrets: set, framePatience: framePatience,
		documents: map[string]*document{}, places: map[string]place{}, told: map[toldKey]*told{}, seen: map[*tabs.Tab]view{},
	}
}

var errBusy = fault.New(fault.Limit, "the page did not answer in time: it may be busy or stuck. Try again, or close its tab with browser_tabs")

// explain words a failure to reach a page for the agent.
func explain(ctx context.Context, err error) error {
	if _, worded := errors.AsType[*fault.Error](err); worded || err == nil {
		return err
	}
	switch {
	case errors.Is(err, chrome.ErrGone), errors.Is(err, chrome.ErrDetached):
		return err // the caller knows how to recover from these
	case ctx.Err() != nil:
		return fault.Interrupted(ctx)
	case errors.Is(err, tabs.ErrScript):
		// The exception's text could quote the page.
		return &scriptError{fault.New(fault.Invalid, "the page could not be read. Try again, or name a part of it with target"), err}
	}
	return fault.New(fault.NotFound, "the page changed while it was being read. Try again")
}

// scriptError says only its fault, and keeps the cause for errors.As.
type scriptError struct{ fault, cause error }

func (e *scriptError) Error() string   { return e.fault.Error() }
func (e *scriptError) Unwrap() []error { return []error{e.fault, e.cause} }
