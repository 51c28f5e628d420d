package browser

import (
	"context"
	"errors"
	"time"

	"gatehouse/browser/sight"
	"gatehouse/sandbox/fault"
)

// maxWait bounds browser_wait_for.
const maxWait = 30 * time.Second

// read runs one tool that only reads the page.
func (b *Browser) read(ctx context.Context, tool string, do func(context.Context, *visit) error) (Result, error) {
	return b.use(ctx, manner{tool: tool, quiet: true}, func(v *visit) error {
		return v.look(ctx, func(ctx context.Context) error { return do(ctx, v) })
	})
}

// View is the arguments of browser_snapshot and browser_read.
type View struct {
	Target string `json:"target"`
	Depth  int    `json:"depth"`
	Boxes  bool   `json:"boxes"`
}

// Snapshot shows the page as a tree with refs.
func (b *Browser) Snapshot(ctx context.Context, args View) (Result, error) {
	return b.read(ctx, "browser_snapshot", func(ctx context.Context, v *visit) (err error) {
		v.snapshot, err = v.sight.Snapshot(ctx, v.tab, sight.Options(args))
		v.heading = ""
		v.readTitle(ctx)
		if len(v.tabs.List()) > 1 {
			v.describeTabs(ctx)
		}
		return err
	})
}

// Read shows the page as Markdown.
func (b *Browser) Read(ctx context.Context, args View) (Result, error) {
	return b.read(ctx, "browser_read", func(ctx context.Context, v *visit) (err error) {
		v.result.Text, err = v.sight.Markdown(ctx, v.tab, args.Target)
		return err
	})
}

// Search is the arguments of browser_find.
type Search struct {
	Text  string `json:"text"`
	Regex string `json:"regex"`
}

// Find searches the page's snapshot.
func (b *Browser) Find(ctx context.Context, args Search) (Result, error) {
	return b.read(ctx, "browser_find", func(ctx context.Context, v *visit) (err error) {
		v.result.Text, err = v.sight.Find(ctx, v.tab, args.Text, args.Regex)
		return err
	})
}

// Screenshot takes a picture, with every secret covered.
func (b *Browser) Screenshot(ctx context.Context, args sight.ScreenshotOptions) (Result, error) {
	return b.read(ctx, "browser_take_screenshot", func(ctx context.Context, v *visit) (err error) {
		if v.result.Image, v.result.ImageType, err = v.sight.Screenshot(ctx, v.tab, args); err == nil {
			v.result.Text = "A screenshot of " + v.line(v.tab.Main.Document().URL)
		}
		return err
	})
}

// Listing is the arguments of browser_console_messages and browser_network_requests.
type Listing struct {
	Level  string `json:"level"`
	All    bool   `json:"all"`
	Static bool   `json:"static"`
	Filter string `json:"filter"`
}

// Console lists what the page has logged.
func (b *Browser) Console(ctx context.Context, args Listing) (Result, error) {
	return b.use(ctx, manner{tool: "browser_console_messages", quiet: true}, func(v *visit) (err error) {
		v.result.Text, err = v.driver.Console(v.tab, args.Level, args.All)
		return err
	})
}

// Requests lists what the page has requested.
func (b *Browser) Requests(ctx context.Context, args Listing) (Result, error) {
	return b.use(ctx, manner{tool: "browser_network_requests", quiet: true}, func(v *visit) (err error) {
		v.result.Text, err = v.driver.Requests(v.tab, args.Static, args.Filter)
		return err
	})
}

// Wait is the arguments of browser_wait_for.
type Wait struct {
	Seconds float64 `json:"time"`
	Text    string  `json:"text"`
	Gone    string  `json:"textGone"`
	Asking
}

// WaitFor waits for a text to appear or go, or for a time. With a text, the time is the limit.
func (b *Browser) WaitFor(ctx context.Context, args Wait) (Result, error) {
	if args.Seconds <= 0 && args.Text == "" && args.Gone == "" {
		return Result{}, fault.New(fault.Invalid, "give time, text or textGone")
	}
	limit := maxWait
	if args.Seconds > 0 {
		limit = time.Duration(min(args.Seconds, maxWait.Seconds()) * float64(time.Second))
	}
	return b.use(ctx, manner{tool: "browser_wait_for", Asking: args.Asking, acts: args.Ask}, func(v *visit) (err error) {
		waitCtx, cancel := context.WithTimeoutCause(ctx, limit, fault.New(fault.NotFound, "the page was not as awaited after %s; it is shown below", limit))
		defer cancel()
		if args.Text == "" && args.Gone == "" {
			<-waitCtx.Done()
		}
		if args.Gone != "" {
			err = v.sight.WaitText(waitCtx, v.tab, args.Gone, true)
		}
		if args.Text != "" && err == nil {
			err = v.sight.WaitText(waitCtx, v.tab, args.Text, false)
		}
		return errors.Join(err, v.boundary.AwaitAnswers(ctx))
	})
}
