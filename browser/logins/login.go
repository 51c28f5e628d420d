package logins

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/browser/tabs"
)

const (
	// storageWait bounds the work in a page, which may be spinning.
	storageWait = time.Minute
	maxOrigins  = 20
)

var (
	//go:embed read.js
	readScript string
	//go:embed write.js
	writeScript string
)

// kept is the stored format.
type kept struct {
	Version int       `json:"version"`
	Saved   time.Time `json:"saved"`
	Sites   []string  `json:"sites"`
	Cookies []cookie  `json:"cookies"`
	// Storage has each origin's localStorage and IndexedDB, as read.js gives them.
	Storage map[string]json.RawMessage `json:"storage"`
}

// Login is a saved login that has been read.
type Login struct {
	Sites []string // those that it signs in to

	kept kept
}

// Save keeps the cookies of the sites, and the storage of those of their origins
// that are open in a tab. It replaces a login of the same name, unless that would lose all its cookies.
func (s *Store) Save(ctx context.Context, name string, conn *chrome.Conn, all *tabs.Tabs, sites []string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if len(sites) == 0 {
		return errors.New("no site was visited, so there is no login to keep")
	}
	k := kept{Version: formatVersion, Saved: time.Now().UTC().Truncate(time.Second), Sites: sites}
	var err error
	if k.Cookies, err = readCookies(ctx, conn, sites); err == nil {
		k.Storage, err = readStorage(ctx, all, sites)
	}
	if err == nil && len(k.Cookies) == 0 {
		// When the process that holds Chrome's cookies dies, Chrome starts another, with none, and says nothing.
		if old, _ := s.Load(ctx, name); old != nil && len(old.kept.Cookies) > 0 {
			err = fmt.Errorf("the browser has no cookies for it, so the saved one stays; sign in again, or first run `gatehouse logins forget %s`", name)
		}
	}
	if err == nil {
		err = s.write(ctx, name, k)
	}
	if err != nil {
		return fmt.Errorf("keep the login %s: %w", name, err)
	}
	return nil
}

func readStorage(ctx context.Context, all *tabs.Tabs, sites []string) (map[string]json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, storageWait)
	defer cancel()
	storage := map[string]json.RawMessage{}
	for _, tab := range all.List() {
		// A frame within another site has storage apart from its own site's.
		origin := tab.Main.Document().Origin
		if storage[origin] != nil || len(storage) == maxOrigins || !slices.ContainsFunc(sites, func(site string) bool { return hasOrigin(site, origin) }) {
			continue
		}
		var text string
		if err := tab.Main.Call(ctx, &text, readScript, origin, maxSize/4); err != nil {
			return nil, fmt.Errorf("read the storage of %s: %w", origin, err)
		}
		if text != "" {
			storage[origin] = json.RawMessage(text)
		}
	}
	return storage, nil
}

// Apply signs in a browser that has opened no page yet, and sends no request. To fill an
// origin's storage it takes a tab there and answers that tab's request itself, so
// whoever else handles Fetch events must heed only the browser's own session. The
// tab is left open and blank: Chrome drops session cookies when its last tab closes.
func (l *Login) Apply(ctx context.Context, conn *chrome.Conn, all *tabs.Tabs, hidden *secrets.Set) error {
	hide(l.kept.Cookies, hidden)
	if err := writeCookies(ctx, conn, l.kept.Cookies); err != nil {
		return fmt.Errorf("restore cookies: %w", err)
	}
	if len(l.kept.Storage) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storageWait)
	defer cancel()
	tab, err := blankTab(ctx, all)
	if err != nil {
		return fmt.Errorf("restore storage: %w", err)
	}
	if err := errors.Join(l.writeStorage(ctx, conn, all, tab), release(ctx, all, tab)); err != nil {
		return errors.Join(err, tab.Close(context.WithoutCancel(ctx)))
	}
	return nil
}

// blankTab returns the tab that another login has left, or a new one.
func blankTab(ctx context.Context, all *tabs.Tabs) (*tabs.Tab, error) {
	if open := all.List(); len(open) > 0 {
		return open[0], nil
	}
	return all.New(ctx)
}

// release makes the tab an ordinary blank one again.
func release(ctx context.Context, all *tabs.Tabs, tab *tabs.Tab) error {
	if err := visit(ctx, all, tab, "about:blank"); err != nil {
		return err
	}
	chrome.Send(tab.Session, page.ResetNavigationHistory, cdp.Empty{})
	_, err := chrome.Call(ctx, tab.Session, fetch.Disable, cdp.Empty{})
	return err
}

func (l *Login) writeStorage(ctx context.Context, conn *chrome.Conn, all *tabs.Tabs, tab *tabs.Tab) error {
	chrome.On(conn, fetch.RequestPaused, func(session chrome.Session, event *fetch.EventRequestPaused) {
		if session == tab.Session {
			chrome.Send(session, fetch.FulfillRequest, fetch.FulfillRequestParams{
				RequestID: event.RequestID, ResponseCode: 200, Body: []byte(`<link rel="icon" href="data:,">`),
				ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
			})
		}
	})
	if _, err := chrome.Call(ctx, tab.Session, fetch.Enable, fetch.EnableParams{}); err != nil {
		return err
	}
	for origin, storage := range l.kept.Storage {
		if err := visit(ctx, all, tab, origin+"/"); err != nil {
			return fmt.Errorf("restore the storage of %s: %w", origin, err)
		}
		if err := tab.Main.Call(ctx, nil, writeScript, string(storage)); err != nil {
			return fmt.Errorf("restore the storage of %s: %w", origin, err)
		}
	}
	return nil
}

func visit(ctx context.Context, all *tabs.Tabs, tab *tabs.Tab, url string) error {
	// Chrome does not report a navigation that overtakes the setting up of a new tab.
	if err := tab.Main.Call(ctx, nil, `() => {}`); err != nil {
		return err
	}
	went, err := chrome.Call(ctx, tab.Session, page.Navigate, page.NavigateParams{URL: url})
	if err != nil {
		return err
	} else if went.ErrorText != "" {
		return errors.New(went.ErrorText)
	}
	if err := all.Await(ctx, func() bool { return tab.Main.Document().URL == url }); err != nil {
		return err
	}
	return tab.Main.Call(ctx, nil, `() => {}`)
}
