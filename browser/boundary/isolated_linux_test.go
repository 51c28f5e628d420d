package boundary

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"golang.org/x/sys/unix"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

const isolated = "GATEHOUSE_TEST_ISOLATED"

// isolate runs the test again with a network and mounts of its own, and reports whether this is that run.
func isolate(t *testing.T) bool {
	if os.Getenv(isolated) != "" {
		return true
	}
	browsertest.Path(t)
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), isolated+"=1")
	command.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Cloneflags: syscall.CLONE_NEWNET}
	output, err := command.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Skipf("namespaces are not permitted here: %v", err)
	} else if err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// ownNetwork brings loopback up, and makes it the only name server.
func ownNetwork(t *testing.T) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(fd)
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP)
	conf := filepath.Join(t.TempDir(), "resolv.conf")
	if err := errors.Join(
		unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, loopback),
		os.WriteFile(conf, []byte("nameserver 127.0.0.1\noptions timeout:1 attempts:1\n"), 0o600),
		unix.Mount(conf, "/etc/resolv.conf", "", unix.MS_BIND, ""),
	); err != nil {
		t.Fatal(err)
	}
}

// overhear notes each datagram and connection to a port. A name server's answer is that there is no such name.
func overhear(t *testing.T, heard *notes, port string) {
	packets, err := net.ListenPacket("udp", "127.0.0.1:"+port)
	if err != nil {
		t.Fatal(err)
	}
	streams, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = packets.Close(), streams.Close() })
	go func() {
		for packet := make([]byte, 2048); ; {
			n, from, err := packets.ReadFrom(packet)
			if err != nil {
				return
			}
			if heard.add(fmt.Sprintf("udp %s %q", port, packet[:min(n, 60)])); port == "53" {
				packet[2], packet[3] = 0x81, 0x83
				_, _ = packets.WriteTo(packet[:n], from)
			}
		}
	}()
	go func() {
		for conn, err := streams.Accept(); err == nil; conn, err = streams.Accept() {
			heard.add("tcp " + port)
			_ = conn.Close()
		}
	}()
}

const belowHTTP = `
const gather = ` + gather + `;
add('<link rel=dns-prefetch href="//by-prefetch.example"><link rel=preconnect href="http://127.0.0.1:4004">');
const tries = [
	send("http://by-fetch.example/"), send("http://127.0.0.1:4005/"), socket("ws://127.0.0.1:4006/"),
	new WebTransport("https://127.0.0.1:4003/").ready.catch(() => {}),
	gather(["stun:127.0.0.1:4001"]), gather(["turn:127.0.0.1:4002?transport=tcp"]),
	gather(["stun:by-stun.example"]), gather(["turn:by-turn.example?transport=tcp"]),
];
const [a, b] = window.pair = [new RTCPeerConnection(), new RTCPeerConnection()];
a.createDataChannel("x");
await a.setLocalDescription(); await b.setRemoteDescription(a.localDescription); await b.setLocalDescription();
for (const to of ["by-candidate.example 4007", "127.0.0.1 4007"]) await b.addIceCandidate({sdpMLineIndex: 0, candidate: "candidate:1 1 udp 2122260223 " + to + " typ host"});
`

func TestNoDatagramOrLookUpLeaves(t *testing.T) {
	if !isolate(t) {
		return
	}
	ownNetwork(t)
	var heard notes
	for _, port := range []string{"53", "4001", "4002", "4003", "4004", "4005", "4006", "4007"} {
		overhear(t, &heard, port)
	}
	// Without it, Chrome has no interface to try WebRTC on here.
	const loopback = "--allow-loopback-in-peer-connection"

	t.Run("behind the boundary", func(t *testing.T) {
		r := newRig(t, "[network]\nallow = [\"GET http://localhost:8080\"]\ninternal = [\"localhost\"]", loopback)
		r.open("http://localhost:8080/")
		r.run(belowHTTP + `await Promise.race([Promise.all(tries), new Promise(done => setTimeout(done, 10000))]); await new Promise(done => setTimeout(done, 1000))`)
	})
	if got := heard.with(); len(got) > 0 {
		t.Fatalf("these left: %s", got)
	}

	t.Run("without it, the same listeners hear each", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><body>a page") }))
		defer server.Close()
		control := &rig{t: t}
		conn := browsertest.Start(t, loopback, "--no-proxy-server", "--webrtc-ip-handling-policy=default").Conn
		all, err := tabs.Track(ctx, conn, tabs.Config{Limit: func() int { return 1 }, Prepare: func(*tabs.Tab, chrome.Session) {}})
		control.must(err)
		tab, err := all.New(ctx)
		control.must(err)
		chrome.Send(tab.Session, page.Navigate, page.NavigateParams{URL: server.URL})
		control.must(all.Await(ctx, func() bool { return tab.Main.Document().Origin == server.URL }))
		runIn(ctx, t, tab, `while (!document.body) await new Promise(done => setTimeout(done, 10));`+belowHTTP)
		for _, want := range []string{"by-fetch", "by-stun", "by-turn", "by-candidate", "udp 4001", "tcp 4002", "udp 4003", "tcp 4005", "tcp 4006"} {
			control.until(want, func() bool { return len(heard.with(want)) > 0 })
		}
	})
}

func TestTheKernelNamesAConnectionsUser(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for _, uid := range []int{os.Geteuid(), 12345} {
		dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) (err error) {
			return errors.Join(socket.Control(func(fd uintptr) { err = unix.Fchown(int(fd), uid, -1) }), err)
		}}
		ours, err := dialer.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Skipf("a socket cannot be given away here: %v", err)
		}
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		got, known := peerUID(conn)
		if known && (got != uid || ofAnotherUser(conn) != (uid == 12345)) {
			t.Errorf("user %d was taken for %d", uid, got)
		}
		if _, _ = ours.Close(), conn.Close(); !known {
			t.Skip("this kernel does not say")
		}
	}
}
