package drive

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

// Navigate loads an address, which the caller has checked. It is also the way out
// of a crashed tab, an open dialog and a script that never ends.
func (d *Driver) Navigate(ctx context.Context, tab *tabs.Tab, url string) error {
	d.leave(ctx, tab)
	went, err := chrome.Call(ctx, tab.Session, page.Navigate, page.NavigateParams{URL: url})
	switch {
	case err != nil && ctx.Err() == nil && d.usable(tab) == nil:
		return fault.New(fault.Invalid, "The browser cannot open that address (%v). Give a whole one, such as https://example.com/.", err)
	case err != nil:
		return err
	case went.IsDownload:
		d.change(func() {
			if s := d.states[tab]; s != nil {
				s.download = d.clock
			}
		})
	case went.ErrorText == "net::ERR_ABORTED":
		return fault.New(fault.Network, "No page was loaded: the server sent none in time, or the navigation was cancelled. The tab is as it was. Try again, or go elsewhere.")
	case went.ErrorText != "" && went.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		// Chrome's error page is on its way, and would break into the next call.
		d.awaitFor(ctx, d.config.Limits.Requests, func() bool { s := d.states[tab]; return s == nil || s.frames[tab.Main.ID] == 0 })
		return fault.New(fault.Network, "The page could not be loaded: %s. Check the address, or try again.", went.ErrorText)
	}
	return nil
}

// Back goes to the page before.
func (d *Driver) Back(ctx context.Context, tab *tabs.Tab) error {
	history, err := chrome.Call(ctx, tab.Session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	if history.CurrentIndex < 1 {
		return fault.New(fault.NotFound, "This tab has no page before this one. Use browser_navigate.")
	}
	d.leave(ctx, tab)
	d.update(tab, func(s *state) { d.clock++; s.promised = d.clock })
	_, err = chrome.Call(ctx, tab.Session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
	return err
}

// leave clears away what would keep a page from being left.
func (d *Driver) leave(ctx context.Context, tab *tabs.Tab) {
	defer d.update(tab, func(s *state) { s.leaving = false })
	d.update(tab, func(s *state) {
		s.leaving = true
		if dialog := d.dialogOver(s); dialog != nil {
			owner := d.states[dialog.Tab]
			if owner == s && dialog.Type != "beforeunload" {
				s.inARow = mostDialogs
			}
			d.dismiss(owner)
		}
		if s.awaited != "" {
			s.awaited = ""
			chrome.Send(tab.Session, page.StopLoading, cdp.Empty{})
		}
	})
	// The page is about to be thrown away, so it gets less time than usual.
	if _, stuck := d.unstick(ctx, tab, d.config.Limits.Script/5); stuck {
		// A page of the same site would have to wait for this process, so it is ended.
		chrome.Send(tab.Session, page.Crash, cdp.Empty{})
		d.awaitFor(ctx, d.config.Limits.Load, func() bool { s := d.states[tab]; return s == nil || s.crashed })
	}
	// The Tabs hear of a crash after the Driver, and then fail every command that has been sent by then.
	all := with(d, tab, func(*state) *tabs.Tabs { return d.tabs })
	_ = all.Await(ctx, func() bool {
		return tab.Crashed() || !with(d, tab, func(s *state) bool { return s.crashed })
	}) // the next command meets the same failure
}

// Resize sets the size of the tab's viewport, in CSS pixels.
func (d *Driver) Resize(ctx context.Context, tab *tabs.Tab, width, height int) error {
	const least, most = 100, 4096
	if min(width, height) < least || max(width, height) > most {
		return fault.New(fault.Invalid, "Give a width and a height from %d to %d.", least, most)
	}
	if err := d.usable(tab); err != nil {
		return err
	}
	_, err := chrome.Call(ctx, tab.Session, emulation.SetDeviceMetricsOverride, viewport(width, height))
	return err
}

func viewport(width, height int) emulation.SetDeviceMetricsOverrideParams {
	return emulation.SetDeviceMetricsOverrideParams{
		Width: int64(width), Height: int64(height), ScreenWidth: int64(width), ScreenHeight: int64(height), DeviceScaleFactor: 1,
	}
}
