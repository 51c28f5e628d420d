package isolate

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// announcer says on stdout that the script is running.
type announcer struct{ echo }

func (*announcer) Fetch(context.Context, Request) (*Reply, error) {
	fmt.Println("running")
	return &Reply{Status: 200}, nil
}

func TestWorkersDieWithTheCore(t *testing.T) {
	if os.Getenv("PLAY_CORE") != "" {
		// A spinning worker never notices that its pipe has closed.
		_, err := newGroup(t).Run(t.Context(), Script{Code: `fetch("/"); for (;;) {}`}, roomy, new(announcer))
		t.Fatal(err)
	}
	core := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	core.Env = []string{"PLAY_CORE=1"}
	out, err := core.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := core.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "running\n" {
		t.Fatalf("the core said %q", line)
	}
	var workers []string
	all, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range all {
		if alive, parent := status(stat); alive && parent == fmt.Sprint(core.Process.Pid) {
			workers = append(workers, stat)
		}
	}
	if len(workers) == 0 {
		t.Fatal("the living core has no worker")
	}
	_ = core.Process.Kill()
	_ = core.Wait()
	deadline := time.Now().Add(roomy.Time / 3)
	for _, stat := range workers {
		for alive := true; alive; alive, _ = status(stat) {
			if time.Now().After(deadline) {
				t.Fatalf("%s outlived the core", stat)
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func status(stat string) (alive bool, parent string) {
	text, err := os.ReadFile(stat)
	fields := strings.Fields(string(text[strings.LastIndex(string(text), ")")+1:]))
	if err != nil || len(fields) < 2 {
		return false, ""
	}
	return fields[0] != "Z", fields[1]
}
