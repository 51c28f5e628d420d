package boundary

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/network"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

const (
	// maxSockets bounds the announced WebSockets that are remembered.
	maxSockets = 64
	// tlsHandshake is the first byte of a TLS connection.
	tlsHandshake = 0x16
)

// socket is a WebSocket that a page has announced. The proxy sees only its host,
// so this is how it learns whose it is. A worker announces none.
type socket struct {
	origin string
	frame  *tabs.Frame
	at     moment
	when   time.Time
}

func (b *Boundary) socketCreated(session chrome.Session, event *network.EventWebSocketCreated) {
	tab := b.config.Tabs.Of(session)
	if tab == nil {
		return
	}
	// The frames of one session share a site, so its outermost stands for them.
	frames := tab.Frames()
	outermost := slices.IndexFunc(frames, func(frame *tabs.Frame) bool { return frame.Session() == session })
	if outermost < 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sockets = append(b.sockets[max(0, len(b.sockets)+1-maxSockets):], socket{webOrigin(event.URL), frames[outermost], b.now(), time.Now()})
	b.announce()
}

// claimSocket returns who announced a WebSocket, and when. The announcement may come after the connection.
func (b *Boundary) claimSocket(ctx context.Context, url *policies.URL) (from sender, at moment) {
	wait := newsWait
	if b.config.Guard.Rules().Decide(policies.Request{Method: "WS", URL: url}).Verdict == policies.Allow {
		wait = 0
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	_ = b.await(ctx, func() bool { // with none, the sender stays unknown
		i := slices.IndexFunc(b.sockets, func(s socket) bool { return s.origin == url.Origin() && time.Since(s.when) < headWait })
		if i >= 0 {
			s := b.sockets[i]
			from, at = sender{frame: s.frame, origin: originOf(s.frame), page: s.frame.Document().URL}, s.at
			b.sockets = slices.Delete(b.sockets, i, i+1)
		}
		return i >= 0
	})
	return from, at
}

// serveSocket decides on one WebSocket. Whether it is ws or wss shows only in its first byte.
func (b *Boundary) serveSocket(ctx context.Context, c *client) {
	request, _, err := c.readRequest()
	if err != nil || request.Method != http.MethodConnect || c.acceptTunnel() != nil {
		return
	}
	first, err := c.reader.Peek(1)
	if err != nil {
		return
	}
	scheme := "ws://"
	if first[0] == tlsHandshake {
		scheme = "wss://"
	}
	url, err := policies.ParseURL(scheme + request.RequestURI)
	if err != nil {
		return
	}
	r := b.clearSocket(ctx, url)
	if r == nil {
		return
	}
	server, err := b.dial(ctx, c, r)
	address, _ := b.routes.close(r)
	r.permit.Finish(guard.Outcome{Address: address, Err: err})
	if err == nil {
		relay(c, nil, server)
	}
}

func (b *Boundary) clearSocket(ctx context.Context, url *policies.URL) *route {
	from, at := b.claimSocket(ctx, url)
	ctx, done := b.watchWaits(ctx)
	defer done()
	request := &guard.Request{Method: "WS", URL: url, Page: &guard.Page{Facts: policies.Page{Kind: policies.Load}}}
	newVeil(b.config.Secrets).show(request, from.page)
	permit, err := b.authorize(ctx, at, from, request)
	if err != nil {
		b.report(Refusal{Method: "WS", URL: url.String()}, err)
		return nil
	}
	return b.routes.open(request, permit, false)
}
