package boundary

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"gatehouse/browser/chrome"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/guard"
)

const (
	// maxFlights bounds the requests that wait for a decision or a reply.
	maxFlights = 4096
	// replyWait is how long a request may have no reply. Chrome does not always
	// say when a page has given one up.
	replyWait = 10 * time.Minute
	// redirectWait is how long a redirect is remembered for the request that follows it.
	redirectWait = time.Minute
)

var errAbandoned = fault.New(fault.Stopped, "the page gave the request up")

// flight is one request, from its pause to its reply's headers.
type flight struct {
	event   *fetch.EventRequestPaused
	at      moment
	size    int
	from    *flight // the one whose reply redirected here
	abandon context.CancelCauseFunc
	reply   chan *fetch.EventRequestPaused

	// These are set before the request goes on.
	url     *policies.URL
	foreign bool
	// write is set, under the boundary's lock, once a write of the agent's own may go.
	write bool
}

// paused takes each request, and later its reply, off the connection's reader.
func (b *Boundary) paused(session chrome.Session, event *fetch.EventRequestPaused) {
	if session.ID != "" {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if event.ResponseStatusCode != 0 || event.ResponseErrorReason != "" {
		if f := b.flights[event.RequestID]; f != nil {
			b.noteUnanswered(f, event)
			select {
			case f.reply <- event:
			default:
			}
		}
		go b.passReply(event)
		return
	}
	f := &flight{event: event, at: b.now(), from: b.flights[event.RedirectedRequestID], reply: make(chan *fetch.EventRequestPaused, 1)}
	for _, entry := range event.Request.PostDataEntries {
		f.size += len(entry.Bytes)
	}
	if len(b.flights) >= maxFlights || b.held+f.size > gate.MaxInFlight {
		go b.refuse(event, false, fault.New(fault.Limit, "the page has too many requests waiting, so the rest are not sent; close its tab"))
		return
	}
	var ctx context.Context
	ctx, f.abandon = context.WithCancelCause(b.life)
	b.flights[event.RequestID], b.held = f, b.held+f.size
	go b.fly(ctx, f)
}

// loadingFailed withdraws the question about a request that its page has given up.
func (b *Boundary) loadingFailed(_ chrome.Session, event *network.EventLoadingFailed) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.flights {
		if event.Canceled && f.event.NetworkID == event.RequestID {
			f.abandon(errAbandoned)
		}
	}
}

func (b *Boundary) fly(ctx context.Context, f *flight) {
	id := f.event.RequestID
	if route := b.clear(ctx, f); route != nil {
		outcome := b.land(ctx, f, route)
		route.permit.Finish(outcome)
		if outcome.Status/100 == 3 {
			pause(b.life, redirectWait)
		}
	}
	f.abandon(nil)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.flights[id] == f {
		delete(b.flights, id)
	}
}

func pause(ctx context.Context, d time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	<-ctx.Done()
}

// clear puts a request to the guard, and sends it on or fails it. It returns nil for a refusal.
func (b *Boundary) clear(ctx context.Context, f *flight) *route {
	ctx, done := b.watchWaits(ctx)
	defer done()
	event := f.event
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.held, event.Request.PostDataEntries, f.from = b.held-f.size, nil, nil
	}()

	header, document := headerOf(event.Request.Headers), event.ResourceType == network.ResourceTypeDocument
	from := b.findSender(ctx, event.FrameID, header, document)
	navigation := document && (from.frame == nil || from.isTab())
	request, err := b.read(f, header, from, navigation)
	if err != nil {
		b.refuse(event, navigation, err)
		return nil
	}
	request.Page.Facts.Summoned = b.isSummoned(event.ResourceType, from, request)
	permit, err := b.authorize(ctx, f.at, from, request)
	if err != nil {
		b.refuse(event, navigation, err)
		return nil
	}
	b.mu.Lock()
	f.write = permit.Decision().Write && request.Page.Own
	b.mu.Unlock()
	r := b.routes.open(request, permit, navigation)
	if document {
		b.routes.head(event.FrameID, request.URL.Origin())
	}
	chrome.Send(b.config.Conn.Browser(), fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: event.RequestID})
	return r
}

// land waits for the reply to a request that has gone on, and then closes its way out.
func (b *Boundary) land(ctx context.Context, f *flight, r *route) (outcome guard.Outcome) {
	ctx, cancel := context.WithTimeoutCause(ctx, replyWait, fault.New(fault.Network, "no reply came in %v", replyWait))
	defer cancel()
	select {
	case reply := <-f.reply:
		outcome.Status, outcome.ContentType = int(reply.ResponseStatusCode), replyHeader(reply, "Content-Type")
		if reply.ResponseErrorReason != "" {
			outcome.Err = fault.New(fault.Network, "the browser says: %s", reply.ResponseErrorReason)
		}
	case <-ctx.Done():
		outcome.Err = fault.Interrupted(ctx)
	}
	address, dialErr := b.routes.close(r)
	if outcome.Address = address; outcome.Err != nil && dialErr != nil {
		outcome.Err = dialErr
	}
	outcome.Unknown = outcome.Err != nil && address != "" && r.permit.Decision().Write
	return outcome
}

// passReply lets a reply reach its page, unless it redirects out of the web.
func (b *Boundary) passReply(event *fetch.EventRequestPaused) {
	if _, scheme := cleanURL(replyHeader(event, "Location")); event.ResponseStatusCode/100 == 3 && scheme != "" && !isWeb(scheme) {
		frame := b.config.Tabs.Frame(event.FrameID)
		b.refuse(event, event.ResourceType == network.ResourceTypeDocument && sender{frame: frame}.isTab(), schemeDenial(scheme))
		return
	}
	chrome.Send(b.config.Conn.Browser(), fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: event.RequestID})
}

// refuse fails a request. A document's is aborted, which leaves the frame on its page.
func (b *Boundary) refuse(event *fetch.EventRequestPaused, navigation bool, err error) {
	if !errors.Is(err, errAbandoned) {
		b.report(Refusal{Method: event.Request.Method, URL: event.Request.URL, Navigation: navigation, Quiet: !navigation && !isDecided(err)}, err)
	}
	reason := network.ErrorReasonBlockedByClient
	if event.ResourceType == network.ResourceTypeDocument {
		reason = network.ErrorReasonAborted
	}
	chrome.Send(b.config.Conn.Browser(), fetch.FailRequest, fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: reason})
}

func isDecided(err error) bool {
	_, decided := errors.AsType[*guard.PageRefusal](err)
	return decided
}

func replyHeader(event *fetch.EventRequestPaused, name string) string {
	for _, entry := range event.ResponseHeaders {
		if strings.EqualFold(entry.Name, name) {
			return entry.Value
		}
	}
	return ""
}

func headerOf(headers network.Headers) http.Header {
	header := make(http.Header, len(headers))
	for name, value := range headers {
		if text, ok := value.(string); ok {
			header.Add(name, text)
		}
	}
	return header
}
