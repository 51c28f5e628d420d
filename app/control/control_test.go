package control

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gatehouse/app/home"
	"gatehouse/sandbox/fault"
)

func serveHome(t *testing.T, dir string) (h home.Home, forgotten chan string) {
	t.Helper()
	h, err := home.At(dir)
	if err != nil || h.Create() != nil {
		t.Fatal(err)
	}
	forgotten = make(chan string, 1)
	server, err := Listen(h, Backend{Forget: func(service string) { forgotten <- service }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return h, forgotten
}

func TestAHomeOfAnyLengthHasItsOwnSocket(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	h, forgotten := serveHome(t, long)
	if err := CredentialChanged(t.Context(), h, "shop"); err != nil || <-forgotten != "shop" {
		t.Error(err)
	}
	other, _ := home.At(long + "er")
	if _, err := Dial(t.Context(), other, nil); !errors.Is(err, ErrNoCore) {
		t.Errorf("another home's dial gave %v", err)
	}
}

func TestASocketThatOthersCouldHavePlacedIsNotTrusted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a pipe has an owner in place of a folder")
	}
	dir, err := os.MkdirTemp("/tmp", "home") // short enough to hold the socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	h, _ := serveHome(t, dir)
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := Dial(t.Context(), h, nil); err == nil || !strings.Contains(err.Error(), "chmod 700") {
		t.Errorf("got %v", err)
	}
}

func TestTheSocketChecksVersionsAndAnswersNoQuestion(t *testing.T) {
	h, _ := serveHome(t, t.TempDir())
	conn, err := dial(t.Context(), h)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, `{"id":1,"method":"hello","version":99}`+"\n")
	if said, _ := io.ReadAll(conn); !strings.Contains(string(said), "another version") {
		t.Errorf("the core said %q", said)
	}

	client, err := Dial(t.Context(), h, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for _, method := range []string{"answer", "allow", methodCall} {
		if _, err := client.exchange(t.Context(), request{Method: method, Name: "q1"}); !fault.Is(err, fault.Invalid) {
			t.Errorf("%s gave %v", method, err)
		}
	}
}

// A request that is read is sent on as the same request, however it was spelt.
func FuzzReceive(f *testing.F) {
	f.Add(`{"id":1,"method":"call","call":{"tool":"fetch","arguments":{"url":"` + strings.Repeat("a", 40_000) + `"}}}`)
	f.Add("{\"id\":-1}\n{")
	f.Fuzz(func(t *testing.T, line string) {
		near, far := net.Pipe()
		defer near.Close()
		defer far.Close()
		sender, receiver := newWire(far), newWire(near)
		go func() { _, _ = io.WriteString(far, strings.ReplaceAll(line, "\n", " ")+"\n") }()
		var first, second request
		if receiver.receive(&first) != nil {
			return
		}
		go func() { _ = sender.send(first) }()
		if err := receiver.receive(&second); err != nil || second.ID != first.ID || second.Method != first.Method || (second.Call == nil) != (first.Call == nil) {
			t.Fatalf("%+v came back as %+v, %v", first, second, err)
		}
	})
}
