package core

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"gatehouse/app/home"
)

const rivalHomeVariable = "GATEHOUSE_TEST_RIVAL_HOME"

// rivalOptions name no worker that exists, since these cores run no script.
func rivalOptions(t *testing.T, dir string) Options {
	t.Helper()
	h, err := home.At(dir)
	if err != nil {
		t.Fatal(err)
	}
	return Options{Home: h, Worker: filepath.Join(dir, "no-worker"), Approver: true}
}

func findRival(t *testing.T, options Options) *Rival {
	t.Helper()
	rival, err := FindRival(t.Context(), options.Home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(rival.Close)
	return rival
}

func TestTheSocketShowsTheWindowSeldomAndCannotEndAnApprover(t *testing.T) {
	var shown atomic.Int32
	options := rivalOptions(t, t.TempDir())
	options.Show = func() { shown.Add(1) }
	c, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	rival := findRival(t, options)
	const calls = 200
	for range calls {
		if err := rival.Show(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if n := shown.Load(); !rival.Window || n == 0 || n > calls/2 {
		t.Errorf("%+v showed its window %d times for %d calls", rival.Host, n, calls)
	}
	rival.Background = true // so that the socket is tried too
	if err := rival.End(t.Context()); err == nil {
		t.Error("a core in this very process was ended")
	}
	findRival(t, options)
}

func TestTakingOverEndsACoreThatWasStartedByHand(t *testing.T) {
	if dir := os.Getenv(rivalHomeVariable); dir != "" {
		serveAsRival(t, dir)
		return
	}
	dir := t.TempDir()
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	other.Env = append(os.Environ(), rivalHomeVariable+"="+dir)
	out, err := other.StdoutPipe()
	if err != nil || other.Start() != nil || !bufio.NewScanner(out).Scan() {
		t.Fatalf("the other core did not start: %v", err)
	}
	options := rivalOptions(t, dir)
	options.TakeOver = true
	if _, err := Start(options); !errors.Is(err, ErrRunning) {
		t.Fatalf("beside an approver, Start gave %v", err)
	}
	rival := findRival(t, options)
	if rival.Window || !rival.Approver {
		t.Errorf("the rival is %+v", rival.Host)
	}
	if err := rival.End(t.Context()); err != nil {
		t.Fatal(err)
	}
	_ = other.Wait() // on Windows it is killed
	c, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if err := rival.End(t.Context()); err != nil {
		t.Errorf("ending one that has gone gave %v", err)
	}
	findRival(t, options)
}

func serveAsRival(t *testing.T, dir string) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	c, err := Start(rivalOptions(t, dir))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	fmt.Println("ready")
	<-ctx.Done()
}
