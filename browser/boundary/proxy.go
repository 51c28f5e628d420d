package boundary

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxConnections bounds each listener's, well above what Chrome opens.
	maxConnections = 512
	// headWait is how long a connection may take to say what it wants.
	headWait = 30 * time.Second
)

// Proxy is a browser's only way out. It refuses everything until a boundary is attached to it.
type Proxy struct {
	web, sockets net.Listener
	bound        atomic.Pointer[Boundary]

	open    context.Context
	close   context.CancelFunc
	serving sync.WaitGroup
}

// Listen starts a proxy on two loopback ports: one for HTTP and HTTPS, and one for WebSockets.
func Listen() (*Proxy, error) {
	p := &Proxy{}
	var err error
	if p.web, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, fmt.Errorf("start the browser's proxy: %w", err)
	}
	if p.sockets, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, errors.Join(fmt.Errorf("start the browser's proxy: %w", err), p.web.Close())
	}
	p.open, p.close = context.WithCancel(context.Background())
	p.serving.Go(func() { p.accept(p.web, (*Boundary).serveWeb) })
	p.serving.Go(func() { p.accept(p.sockets, (*Boundary).serveSocket) })
	return p, nil
}

// Flags are those that leave Chrome no other way out.
func (p *Proxy) Flags() []string {
	return []string{
		// Chrome prefers the "socks" entry for WebSockets, and uses it for nothing else.
		fmt.Sprintf("--proxy-server=http=%s;https=%[1]s;socks=http://%s", p.web.Addr(), p.sockets.Addr()),
		"--proxy-bypass-list=<-loopback>",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-quic",
	}
}

// Close stops listening, and ends every connection. Close it after Chrome has
// ended, so that no other program can take its ports while Chrome still uses them.
func (p *Proxy) Close() {
	p.close()
	_, _ = p.web.Close(), p.sockets.Close()
	p.serving.Wait()
}

func (p *Proxy) accept(listener net.Listener, serve func(*Boundary, context.Context, *client)) {
	room := make(chan struct{}, maxConnections)
	for p.open.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			pause(p.open, 50*time.Millisecond) // such as for want of file descriptors
			continue
		}
		b := p.bound.Load()
		if b == nil || b.life.Err() != nil || len(room) == cap(room) {
			_ = conn.Close()
			continue
		}
		room <- struct{}{}
		p.serving.Go(func() {
			defer func() { <-room }()
			ctx, cancel := context.WithCancel(b.life)
			defer cancel()
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			if !ofAnotherUser(conn) && conn.SetReadDeadline(time.Now().Add(headWait)) == nil {
				serve(b, ctx, newClient(conn))
			}
		})
	}
}
