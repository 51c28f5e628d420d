package gate

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"time"
)

const (
	// headStart is how long one address is tried alone, as RFC 8305 advises.
	headStart = 250 * time.Millisecond
	// maxAttempts keeps a name with hundreds of addresses from being a scan.
	maxAttempts = 8
)

// race connects to the first address that answers. The standard dialer does
// this only for a name that it has looked up itself.
func (d *Dialer) race(ctx context.Context, addrs []netip.Addr, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	won := make(chan net.Conn)
	failed := make(chan error, maxAttempts)
	attempt := func(addr netip.Addr) {
		conn, err := d.config.Dial(ctx, "tcp", netip.AddrPortFrom(addr, port).String())
		if err != nil {
			failed <- err
			return
		}
		select {
		case won <- conn:
		case <-ctx.Done():
			conn.Close()
		}
	}

	var first error
	for waiting, running := alternate(addrs), 0; len(waiting)+running > 0; {
		var next <-chan time.Time
		if len(waiting) > 0 {
			go attempt(waiting[0])
			waiting, running, next = waiting[1:], running+1, time.After(headStart)
		}
		select {
		case conn := <-won:
			return conn, nil
		case err := <-failed:
			first, running = cmp.Or(first, err), running-1
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, first
}

// alternate orders addresses by turns of IPv6 and IPv4, beginning as the resolver did.
func alternate(addrs []netip.Addr) []netip.Addr {
	var preferred, other, ordered []netip.Addr
	for _, addr := range addrs {
		if addr = addr.Unmap(); addr.Is4() == addrs[0].Unmap().Is4() {
			preferred = append(preferred, addr)
		} else {
			other = append(other, addr)
		}
	}
	for len(preferred)+len(other) > 0 && len(ordered) < maxAttempts {
		if len(preferred) > 0 {
			ordered, preferred = append(ordered, preferred[0]), preferred[1:]
		}
		preferred, other = other, preferred
	}
	return ordered
}
