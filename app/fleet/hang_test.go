package fleet

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
)

// relay stands before a server. While it is deaf, it takes connections and bytes and passes nothing on.
type relay struct {
	port    int
	deaf    atomic.Bool
	dropped atomic.Int64
}

type earOf struct {
	*relay
	to io.Writer
}

func (e earOf) Write(data []byte) (int, error) {
	if e.deaf.Load() {
		e.dropped.Add(1)
		return len(data), nil
	}
	return e.to.Write(data)
}

func newRelay(t *testing.T, to int) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	r := &relay{port: listener.Addr().(*net.TCPAddr).Port}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.join(near, to)
		}
	}()
	return r
}

func (r *relay) join(near net.Conn, to int) {
	defer near.Close()
	far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", to))
	if err != nil {
		return
	}
	defer far.Close()
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(earOf{r, far}, near)
}

func TestADatabaseThatHangsRefusesPaidCallsAndHoldsUpNoFreeOne(t *testing.T) {
	t.Parallel()
	server := prepared(t)
	between := newRelay(t, server.Port)
	url := fmt.Sprintf("postgres://ann@127.0.0.1:%d/postgres", between.port)
	connected, fresh, patient := newMachine(t, url), newMachine(t, url), newMachine(t, url)
	connected.granted(cent, cent, cent)
	between.deaf.Store(true)

	paid := make(chan error, 1)
	go func() {
		_, err := patient.try(cent, cent)
		paid <- err
	}()
	eventually(t, "the paid call's wait", func() bool { return between.dropped.Load() > 0 })
	patient.Settle(patient.granted(0, 0, 0), 0)
	patient.wantOwn(cent)
	if len(paid) > 0 {
		t.Fatalf("free work waited for the paid call, which gave %v", <-paid)
	}
	patient.end()
	if err := <-paid; !fault.Is(err, fault.Limit) {
		t.Errorf("a call that waited when the core ended gave %v", err)
	}

	// One hangs in a query and the other as it connects, each with calls queued behind it.
	for _, m := range []machine{connected, fresh} {
		d, err := m.database(m.set)
		must(t, err)
		d.patience = 200 * time.Millisecond
		refusals := make(chan error, 3)
		for range cap(refusals) {
			go func() {
				_, err := m.try(cent, cent)
				refusals <- err
			}()
		}
		eventually(t, "the refusals", func() bool { return len(refusals) == cap(refusals) })
		for range cap(refusals) {
			if err := <-refusals; !fault.Is(err, fault.Limit) || !strings.Contains(err.Error(), "cannot be reached") {
				t.Errorf("got %v", err)
			}
		}
		d.patience = ample
	}
	connected.wantOwn(cent)
	fresh.wantOwn(0)
	wantCents(t, server, 1)

	between.deaf.Store(false)
	eventually(t, "paid calls again", func() bool {
		_, err := connected.try(cent, cent)
		return err == nil
	})
	wantCents(t, server, 2)
}
