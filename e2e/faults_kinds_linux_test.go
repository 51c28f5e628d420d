package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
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
		return r.aimBelowCore(func(p running) bool { return p.program == r.program })
	}, leaveBe}
	// Chrome's parts take turns: the browser, its pages, and the one that holds the connections.
	killedChrome = &mishap{"Chrome", browserChores, func(r *ordeal) func() bool {
		part := []string{"--type=renderer", "", "network.mojom.NetworkService", ""}[r.rounds%8/2]
		return r.aimBelowCore(func(p running) bool {
			if part == "" || *faultKills == 0 {
				return p.parent == r.person.core.Process.Pid && p.program != r.program
			}
			return strings.Contains(p.command, part)
		})
	}, leaveBe}

	droppedServer = &mishap{"server", everyChore, always(func(r *ordeal) {
		for _, s := range []*server{r.shop, r.site, r.provider.server} {
			s.CloseClientConnections()
		}
	}), leaveBe}
	droppedSocket = &mishap{"socket", everyChore, always(func(r *ordeal) { r.relay.cut() }), leaveBe}
)

// running is a process that has not ended.
type running struct {
	id, parent       int
	program, command string
}

func allRunning() (all []running) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		var p running
		var state string
		stat, _ := os.ReadFile(folder + "/stat") // it may have ended meanwhile
		_, err := fmt.Sscan(filepath.Base(folder)+string(stat[bytes.LastIndexByte(stat, ')')+1:]), &p.id, &state, &p.parent)
		if err == nil && state != "Z" && state != "X" {
			command, _ := os.ReadFile(folder + "/cmdline")
			p.command = strings.ReplaceAll(string(command), "\x00", " ")
			p.program, _, _ = strings.Cut(p.command, " ")
			all = append(all, p)
		}
	}
	return all
}

// aimBelowCore picks among the descendants of this test's own core, and no other processes.
func (r *ordeal) aimBelowCore(wanted func(running) bool) (strike func() bool) {
	var victims []*os.Process
	all := allRunning()
	for family := []int{r.person.core.Process.Pid}; len(family) > 0; family = family[1:] {
		for _, p := range all {
			if p.parent != family[0] {
				continue
			}
			if family = append(family, p.id); wanted(p) {
				victim, _ := os.FindProcess(p.id) // a handle, which cannot come to mean another process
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
func (r *ordeal) own() []running {
	return slices.DeleteFunc(allRunning(), func(p running) bool { return !strings.Contains(p.command, filepath.Dir(r.home)+"/") })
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
