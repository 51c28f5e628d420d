package browser

import (
	"context"

	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/chrome"
	"gatehouse/sandbox/fault"
)

// Navigation is the arguments of browser_navigate.
type Navigation struct {
	URL string `json:"url"`
	Asking
}

// Navigate opens an address in the current tab.
func (b *Browser) Navigate(ctx context.Context, args Navigation) (Result, error) {
	return b.use(ctx, manner{tool: "browser_navigate", Asking: args.Asking, afresh: true}, func(v *visit) error {
		return v.navigate(ctx, args.URL)
	})
}

func (v *visit) navigate(ctx context.Context, given string) error {
	v.row.Input = append(v.row.Input, v.browser.config.Guard.RecordedURL(given))
	url, err := v.boundary.CheckURL(given)
	if err == nil {
		err = v.leaveToOpen(v.ctx, url)
	}
	if err != nil {
		return err
	}
	v.boundary.NoteAddress(url)
	return v.act(ctx, func(ctx context.Context) error { return v.driver.Navigate(ctx, v.tab, url) })
}

// Back goes to the page before.
func (b *Browser) Back(ctx context.Context, args Asking) (Result, error) {
	return b.use(ctx, manner{tool: "browser_navigate_back", Asking: args}, func(v *visit) error {
		return v.act(ctx, func(ctx context.Context) error { return v.driver.Back(ctx, v.tab) })
	})
}

// Size is the arguments of browser_resize.
type Size struct {
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Resize sets the size of the current tab's viewport.
func (b *Browser) Resize(ctx context.Context, args Size) (Result, error) {
	return b.use(ctx, manner{tool: "browser_resize"}, func(v *visit) error {
		return v.actWithLeave(v.ctx, args, func(ctx context.Context) error {
			if err := v.checkFlow(v.tab.Main); err != nil {
				return err
			}
			return v.driver.Resize(ctx, v.tab, int(args.Width), int(args.Height))
		})
	})
}

// TabsAction is the arguments of browser_tabs.
type TabsAction struct {
	Action string `json:"action"`
	Index  *int   `json:"index"`
	URL    string `json:"url"`
	Asking
}

// Tabs lists, opens, closes or selects tabs.
func (b *Browser) Tabs(ctx context.Context, args TabsAction) (Result, error) {
	first := b.current() == nil
	how := manner{tool: "browser_tabs", Asking: args.Asking, anyTab: true, afresh: args.Action == "new", quiet: args.Action == "list"}
	return b.use(ctx, how, func(v *visit) error {
		defer v.describeTabs(ctx)
		v.noteInput(args.Action)
		switch args.Action {
		case "list":
			return nil
		case "new":
			return v.openTab(ctx, args.URL, first)
		case "select", "close":
			return v.chooseTab(ctx, args)
		}
		return fault.New(fault.Invalid, "the action must be list, new, close or select")
	})
}

// openTab opens a tab. A browser that has only just started has a blank one to use.
func (v *visit) openTab(ctx context.Context, url string, first bool) error {
	if limit := v.browser.config.Guard.Rules().Policy.Limits.Tabs; !first && len(v.tabs.List()) >= limit {
		return fault.AtLimit("limits.tabs", "%d tabs are open, which is limits.tabs: close one first", limit)
	}
	if !first {
		tab, err := v.tabs.New(ctx)
		if err != nil {
			return err
		}
		v.tab, v.instance.tab = tab, tab
	}
	if url == "" {
		return nil
	}
	return v.navigate(ctx, url)
}

func (v *visit) chooseTab(ctx context.Context, args TabsAction) error {
	open, tab := v.tabs.List(), v.tab
	switch index := args.Index; {
	case index == nil && args.Action == "select":
		return fault.New(fault.Invalid, "say which tab to select, by its index")
	case index != nil && (*index < 0 || *index >= len(open)):
		return fault.New(fault.NotFound, "there is no tab %d; they are numbered from 0 to %d", *index, len(open)-1)
	case index != nil:
		tab = open[*index]
	}
	if args.Action == "close" {
		// Chrome drops its session cookies with its last tab.
		if len(open) == 1 && v.browser.config.Guard.Rules().Policy.Limits.Tabs > 1 {
			if _, err := v.tabs.New(ctx); err != nil {
				return err
			}
		}
		return tab.Close(ctx)
	}
	v.tab, v.instance.tab, v.heading = tab, tab, ""
	_, err := chrome.Call(ctx, v.process.Browser(), target.ActivateTarget, target.ActivateTargetParams{TargetID: tab.ID})
	return err
}
