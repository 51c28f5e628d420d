package sight

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

// ScreenshotOptions say what a screenshot is of. The zero value is the viewport, as a PNG.
type ScreenshotOptions struct {
	Target   string // a ref or a selector
	Type     string // png, jpeg or webp
	FullPage bool
	Scale    string // css, for one pixel to each of the page's, or device
}

const (
	// maxExtent is how much of a page, in its own pixels, is taken along each side.
	maxExtent = 16_000
	// A picture is scaled down to within these.
	maxSide   = 8000
	maxPixels = 12_000_000
)

var errUncovered = fault.New(fault.Denied, "no screenshot was taken: the page changes too fast to be sure that no password or code is in it. Try again, or use browser_snapshot")

// Screenshot returns a picture of a tab, with every secret covered, and its media type.
func (s *Sight) Screenshot(ctx context.Context, tab *tabs.Tab, options ScreenshotOptions) ([]byte, string, error) {
	if options.Type == "" {
		options.Type = "png"
	}
	switch {
	case !slices.Contains([]string{"png", "jpeg", "webp"}, options.Type):
		return nil, "", fault.New(fault.Invalid, "type %s is not png, jpeg or webp", plain.Line(clip(options.Type, 40)))
	case !slices.Contains([]string{"", "css", "device"}, options.Scale):
		return nil, "", fault.New(fault.Invalid, "scale %s is not css or device", plain.Line(clip(options.Scale, 40)))
	case options.FullPage && options.Target != "":
		return nil, "", fault.New(fault.Invalid, "give either target or fullPage")
	}
	s.shooting.Lock()
	defer s.shooting.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, 2*pagePatience, errBusy)
	defer cancel()
	for attempt := 1; ; attempt++ {
		picture, err := s.shoot(ctx, tab, options)
		if err == nil {
			return picture, "image/" + options.Type, nil
		}
		if !errors.Is(err, errUncovered) || attempt == attempts {
			return nil, "", explain(ctx, err)
		}
	}
}

func (s *Sight) shoot(ctx context.Context, tab *tabs.Tab, options ScreenshotOptions) ([]byte, error) {
	// A tab in the background is not drawn.
	chrome.Send(tab.Session, page.BringToFront, cdp.Empty{})
	cover, err := s.cover(ctx, tab)
	var shot page.CaptureScreenshotResult
	if err == nil {
		var params page.CaptureScreenshotParams
		if params, err = s.framing(ctx, tab, options); err == nil {
			shot, err = chrome.Call(ctx, tab.Session, page.CaptureScreenshot, params)
		}
	}
	if held := s.lift(ctx, cover); err == nil && !held {
		return nil, errUncovered
	}
	return shot.Data, err
}

// framing returns the request for the part of the page that is wanted, within the bounds.
func (s *Sight) framing(ctx context.Context, tab *tabs.Tab, options ScreenshotOptions) (page.CaptureScreenshotParams, error) {
	params := page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormat(options.Type)}
	if options.Type != "png" {
		params.Quality = new(int64(85))
	}
	var box dom.Rect
	var err error
	if options.Target != "" {
		if box, err = s.boxOf(ctx, tab, options.Target); err != nil {
			return params, err
		}
	}
	var window struct{ X, Y, Width, Height, PageWidth, PageHeight, Ratio float64 }
	if err := tab.Main.Call(ctx, &window, `() => sight().viewport()`); err != nil {
		return params, err
	}
	switch {
	case options.FullPage:
		box = dom.Rect{X: -window.X, Y: -window.Y, Width: window.PageWidth, Height: window.PageHeight}
	case options.Target == "":
		box = dom.Rect{Width: window.Width, Height: window.Height}
	}
	params.CaptureBeyondViewport = new(box.X < 0 || box.Y < 0 || box.X+box.Width > window.Width || box.Y+box.Height > window.Height)
	width, height := min(math.Ceil(box.Width), maxExtent), min(math.Ceil(box.Height), maxExtent)
	scale := min(maxSide/max(width, height), math.Sqrt(maxPixels/(width*height)), window.Ratio)
	if options.Scale != "device" {
		scale = min(scale, 1)
	}
	params.Clip = &page.Viewport{X: box.X + window.X, Y: box.Y + window.Y, Width: width, Height: height, Scale: scale / window.Ratio}
	return params, nil
}

// boxOf brings a target into view, and returns where it then is in the tab's viewport.
func (s *Sight) boxOf(ctx context.Context, tab *tabs.Tab, target string) (dom.Rect, error) {
	var box dom.Rect
	element, err := s.locate(ctx, tab, target)
	if err != nil {
		return box, err
	}
	defer release(element.Frame, element.Object)
	if err := element.Frame.Call(ctx, &box, `(element) => sight().reveal(element)`, element.Object); err != nil {
		return box, err
	}
	if box.Width < 1 || box.Height < 1 {
		return box, fault.New(fault.NotFound, "the element is not visible, so there is nothing to take a picture of. Choose another target")
	}
	for frame := element.Frame; frame.Parent != nil; frame = frame.Parent {
		var origin dom.Rect
		if err := frame.Parent.Call(ctx, &origin, `(id) => sight().frameOrigin(id)`, frame.ID); err != nil {
			return box, err
		}
		box.X, box.Y = box.X+origin.X, box.Y+origin.Y
	}
	return box, nil
}
