package e2e

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gatehouse/browser/browsertest"
)

// A mishap is a kind of fault.
type mishap struct {
	name string
	jobs []*chore
	// aim finds the victim. The strike reports whether there was one.
	aim func(*ordeal) (strike func() bool)
	// mend does what a person would do next.
	mend func(*ordeal)
}

func leaveBe(*ordeal) {}

// always is the aim of a fault that needs no victim.
func always(strike func(*ordeal)) func(*ordeal) func() bool {
	return func(r *ordeal) func() bool {
		return func() bool {
			strike(r)
			return true
		}
	}
}

func replaceClient(r *ordeal) {
	r.hangUp()
	r.startClient()
}

var (
	killedCore = &mishap{"core", everyChore, always(func(r *ordeal) { _ = r.person.core.Process.Kill() }), func(r *ordeal) {
		_ = r.person.quit()
		r.startCore()
	}}
	killedBridge = &mishap{"bridge", everyChore, always(func(r *ordeal) { _ = r.bot.bridge.Process.Kill() }), replaceClient}
	killedClient = &mishap{"client", everyChore, always(func(r *ordeal) { r.hangUp() }), replaceClient}
	killedWorker = &mishap{"worker", []*chore{scriptChore}, func(r *ordeal) func() bool {
		return r.aimBelowCore(func(p browsertest.Process) bool { return p.Program == r.program })
	}, leaveBe}
	// Chrome's parts take turns: the browser, its pages, and the one that holds the connections.
	killedChrome = &mishap{"Chrome", browserChores, func(r *ordeal) func() bool {
		part := []string{"--type=renderer", "", "network.mojom.NetworkService", ""}[r.rounds%8/2]
		return r.aimBelowCore(func(p browsertest.Process) bool {
			if part == "" || *faultKills == 0 {
				return p.Parent == r.person.core.Process.Pid && p.Program != r.program
			}
			return strings.Contains(p.Command, part)
		})
	}, leaveBe}

	droppedServer = &mishap{"server", everyChore, always(func(r *ordeal) {
		for _, s := range []*server{r.shop, r.site, r.provider.server} {
			s.CloseClientConnections()
		}
	}), leaveBe}
	droppedSocket = &mishap{"socket", everyChore, always(func(r *ordeal) { r.relay.cut() }), leaveBe}
)

// aimBelowCore picks among the descendants of this test's own core, and no other processes.
func (r *ordeal) aimBelowCore(wanted func(browsertest.Process) bool) (strike func() bool) {
	var victims []*os.Process
	all := browsertest.Running(r.t)
	for family := []int{r.person.core.Process.Pid}; len(family) > 0; family = family[1:] {
		for _, p := range all {
			if p.Parent != family[0] {
				continue
			}
			if family = append(family, p.ID); wanted(p) {
				victim, _ := os.FindProcess(p.ID) // a handle, which cannot come to mean another process
				victims = append(victims, victim)
			}
		}
	}
	return func() (hit bool) {
		for _, victim := range victims {
			hit = victim.Kill() == nil || hit
		}
		return hit
	}
}

// own returns the processes of this home: its program's, and its browsers'.
func (r *ordeal) own() []browsertest.Process {
	return slices.DeleteFunc(browsertest.Running(r.t), func(p browsertest.Process) bool { return !strings.Contains(p.Command, filepath.Dir(r.home)+"/") })
}

// A socketRelay stands between a test's core and its clients, so that their connections can be cut while both live.
type socketRelay struct {
	mu   sync.Mutex
	open []net.Conn
}

func (s *socketRelay) start(t *testing.T, socket string) {
	moved := socket + "2"
	must(t, os.Rename(socket, moved))
	listener, err := net.Listen("unix", socket)
	must(t, err)
	t.Cleanup(func() {
		listener.Close()
		os.Remove(moved)
	})
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			core, err := net.Dial("unix", moved)
			if err != nil {
				client.Close()
				continue
			}
			s.mu.Lock()
			s.open = append(s.open, client, core)
			s.mu.Unlock()
			go pass(core, client)
			go pass(client, core)
		}
	}()
}

func (s *socketRelay) cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.open {
		conn.Close()
	}
}
