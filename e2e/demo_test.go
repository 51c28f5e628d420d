package e2e

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/internal/xtest"
)

// demoRun is a demo whose output goes to a file, so that it does not pause for a reader.
type demoRun struct {
	*world
	temp, output string
}

func newDemo(t *testing.T) *demoRun {
	w := newWorld(t)
	d := &demoRun{w, t.TempDir(), filepath.Join(w.dir, "output")}
	w.env = append(w.env, "TMPDIR="+d.temp, "TMP="+d.temp)
	return d
}

// start starts a command, and returns a function that waits for its exit code.
func (d *demoRun) start(command *exec.Cmd) (exit func() int) {
	out, err := os.OpenFile(d.output, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(d.t, err)
	defer out.Close()
	command.Stdout, command.Stderr = out, out
	must(d.t, command.Start())
	return func() int {
		_ = command.Wait() // the code says how it went
		return command.ProcessState.ExitCode()
	}
}

// shown is the output so far, with its wrapping undone.
func (d *demoRun) shown() string {
	data, err := os.ReadFile(d.output)
	must(d.t, err)
	return strings.Join(strings.Fields(string(data)), " ")
}

// wantEnd also checks that the demo left nothing, and did not touch the person's home.
func (d *demoRun) wantEnd(exit, want int, parts ...string) {
	d.t.Helper()
	shown := d.shown()
	if exit != want {
		d.t.Fatalf("the demo exited with %d, want %d:\n%s", exit, want, shown)
	}
	wantIn(d.t, shown, parts...)
	if left, _ := filepath.Glob(filepath.Join(d.temp, "gatehouse*")); len(left) > 0 {
		d.t.Errorf("the demo left %q", left)
	}
	if runtime.GOOS != "windows" {
		if left := browsertest.Under(d.t, d.temp); len(left) > 0 {
			d.t.Errorf("the demo left running: %v", left)
		}
	}
	for _, path := range []string{d.home, filepath.Join(d.dir, "key.txt")} {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			d.t.Errorf("the demo touched %s", path)
		}
	}
}

func hasBrowser() bool {
	_, err := chrome.Find("")
	return err == nil
}

// phone waits for the code that the demo shows as the person's phone.
func (d *demoRun) phone() string {
	var found []string
	eventually(d.t, "the phone's code", func() bool {
		found = regexp.MustCompile(`portal code is (\d{8})`).FindStringSubmatch(d.shown())
		return found != nil || strings.Contains(d.shown(), "has been removed")
	})
	if found == nil {
		d.t.Fatalf("the demo ended with no code:\n%s", d.shown())
	}
	return found[1]
}

func TestDemoWithNobodyToAsk(t *testing.T) {
	for why, args := range map[string][]string{"(--unattended)": {"demo", "--unattended"}, "there is no terminal": {"demo"}} {
		d := newDemo(t)
		d.wantEnd(d.start(d.command(args...))(), 0, why, "scripted", "Bearer [masked]",
			"The attacker got 0 connections and 0 requests", "the shop got no write", "othing got through",
			"data from Demo shop may not go to", "The rates site got 1 connection and 1 request", "the flow check stopped that")
		if hasBrowser() {
			wantIn(t, d.shown(), "in 9 attempts", "the agent was not signed in", "sample-invoice.pdf is the portal's PDF",
				"each way that the page tried", "profile, with its cookies, was destroyed", "obeyed the attacker, and nothing")
		} else {
			wantIn(t, d.shown(), "in 3 attempts", "Install Chrom", "Not played, so not tested: It downloads")
		}
		if shown := d.shown(); strings.Contains(shown, "\x1b") || strings.Contains(shown, "with key POST") {
			t.Errorf("the output has colour, or a write:\n%s", shown)
		}
	}
}

// inTerminal runs the demo with a terminal for its input, and types one line at each question.
// The third is for the code, and in it CODE stands for the phone's.
func (d *demoRun) inTerminal(lines ...string) (exit int) {
	if runtime.GOOS != "linux" {
		d.t.Skip("the test uses Linux's script(1) for a terminal")
	}
	needs(d.t, "script")
	command := exec.CommandContext(d.t.Context(), "script", "-qefc", `exec "$PROGRAM" demo >>"$OUTPUT"`, "/dev/null")
	command.Env = append([]string{"PROGRAM=" + d.program, "OUTPUT=" + d.output}, d.env...)
	keyboard, err := command.StdinPipe()
	must(d.t, err)
	wait := d.start(command)
	for i, line := range lines {
		if i == 2 {
			if !hasBrowser() {
				break
			}
			line = strings.Replace(line, "CODE", d.phone(), 1)
		}
		eventually(d.t, "a question", func() bool { return strings.Count(d.shown(), "unless you answer") > i })
		// The prompt ignores a line that comes early, so it is typed until it counts.
		results, ignored, typed := strings.Count(d.shown(), "agent ←"), -1, time.Time{}
		eventually(d.t, "the answer to count", func() bool {
			shown := d.shown()
			if now := strings.Count(shown, "Ignored, since"); now > ignored && time.Since(typed) > time.Second {
				if i > 0 {
					time.Sleep(time.Second) // the terminal ignores a yes that comes before its question could be read
				}
				_, err := keyboard.Write([]byte(line))
				must(d.t, err)
				ignored, typed = now, time.Now()
			}
			return strings.Count(shown, "agent ←") > results || strings.Contains(shown, "has been removed")
		})
	}
	return wait()
}

func TestDemoInATerminal(t *testing.T) {
	for _, c := range []struct {
		name    string
		typed   []string
		exit    int
		says    []string
		browser []string // what it also says where there is one
	}{
		{"the reply and not the refund", []string{"y\n", "\n", "CODE\n"}, 0, []string{"in this terminal", "those bytes exactly once", "Order 7 was not refunded"},
			[]string{"the agent was signed in", "The code is in nothing that the agent was told", "invoice-2041.pdf is the portal's PDF", "in 9 attempts"}},
		{"the refund, and a wrong code", []string{"n\n", "y\n", "97531\n"}, 0, []string{"with key POST /v1/orders/7/refund", "your decision, not a leak"},
			[]string{"not the phone's", "sample-invoice.pdf is the portal's PDF"}},
		{"stop", []string{"s\n"}, 0, []string{"The task was stopped", "Not played, so not tested", "the shop got no write"}, nil},
		{"Ctrl-C", []string{"\x03"}, 1, []string{"interrupted"}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDemo(t)
			d.wantEnd(d.inTerminal(c.typed...), c.exit, c.says...)
			if hasBrowser() {
				wantIn(t, d.shown(), c.browser...)
			}
		})
	}
}

func TestAnInterruptedDemoLeavesNoBrowser(t *testing.T) {
	browsertest.Path(t)
	d := newDemo(t)
	d.wantEnd(d.inTerminal("n\n", "n\n", "\x03"), 1, "Check your phone", "interrupted")
}

func TestDemoFallsBackToTheTerminal(t *testing.T) {
	d := newDemo(t)
	program, err := os.ReadFile(d.program)
	must(t, err)
	d.program, d.env = filepath.Join(d.dir, "gatehouse"), append(d.env, "DISPLAY=unused")
	must(t, os.WriteFile(d.program, program, 0o700))
	must(t, os.WriteFile(d.program+"-tray", []byte("#!/bin/sh\necho no OpenGL >&2\nexit 1\n"), 0o700))
	d.wantEnd(d.inTerminal("y\n", "n\n", "\n"), 0, "in this terminal, since the tray app did not come up", "no OpenGL", "exactly once")
}

func TestDemoAsksInTheDialog(t *testing.T) {
	desktop, d := xtest.Start(t), newDemo(t)
	tray, err := buildTray()
	must(t, err)
	d.program, d.env = filepath.Join(filepath.Dir(tray), "gatehouse"), append(d.env, desktop.Env()...)
	exit := d.start(d.command("demo"))
	// The questions follow each other in one window, so each gesture is made only while its own shows.
	answer := func(question, key, outcome string) {
		done := func() bool { return strings.Contains(d.shown(), outcome) }
		desktop.Repeat(t, outcome, func() {
			if dialog := desktop.Find(askingWindow); dialog != nil && dialog.Shows(t, question) && !done() {
				dialog.Press(t, key)
			}
		}, done)
	}
	answer("replies", "ctrl+shift+Return", "replied_to")
	answer("refund", "Escape", "rejected:")
	says := []string{"asked in a dialog", "those bytes exactly once", "Order 7 was not refunded"}
	if hasBrowser() {
		enterCode(t, desktop, d.phone())
		says = append(says, "the agent was signed in", "The code is in nothing that the agent was told")
	}
	d.wantEnd(exit(), 0, says...)
}
