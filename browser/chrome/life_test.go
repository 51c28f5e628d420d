package chrome_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	cdpruntime "github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
)

// startUnder starts a browser, with a page that never rests.
func startUnder(t *testing.T, base string) (*chrome.Process, []browsertest.Process) {
	t.Helper()
	dir, err := chrome.NewDir(base)
	must(t, err)
	browser, err := chrome.Start(t.Context(), chrome.Options{Path: browsertest.Path(t), Dir: dir, Flags: browsertest.LoopbackOnly})
	must(t, err)
	t.Cleanup(browser.Close)
	chrome.Send(open(t, browser, serve(t, "")).session, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: `for (;;) localStorage.x = Math.random()`})
	processes := browsertest.Under(t, browser.Dir())
	if len(processes) < 4 {
		t.Fatalf("the browser has only these processes: %v", processes)
	}
	return browser, processes
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("%s holds %v, %v", dir, left, err)
	}
}

func TestCloseLeavesNothingEvenFromADeepFolder(t *testing.T) {
	base := filepath.Join(t.TempDir(), strings.Repeat("a long name, ", 10)+"é")
	browser, processes := startUnder(t, base)
	browser.Close()
	wantEmpty(t, base)
	eventually(t, "the processes to end", func() bool { return len(browsertest.Left(t, processes)) == 0 })
	wantEmpty(t, base)
	if _, err := chrome.Call(t.Context(), browser.Browser(), cdpruntime.Evaluate, cdpruntime.EvaluateParams{}); !errors.Is(err, chrome.ErrGone) {
		t.Errorf("a command to a closed browser gave %v", err)
	}
}

func TestSweepEndsTheBrowsersOfOneHomeAlone(t *testing.T) {
	base := filepath.Join(t.TempDir(), "home")
	_, processes := startUnder(t, base)
	other, _ := startUnder(t, base+" 2")
	must(t, chrome.Sweep(base))
	eventually(t, "the processes to end", func() bool { return len(browsertest.Left(t, processes)) == 0 })
	wantEmpty(t, base)
	open(t, other, "about:blank").want(`1 + 1`, "2")
}

func TestAProgramThatIsNoBrowserIsQuotedAndLeavesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	base, program := t.TempDir(), filepath.Join(t.TempDir(), "broken")
	must(t, os.WriteFile(program, []byte("#!/bin/sh\necho 'libnss3.so is missing' >&2\n"), 0o700))
	for path, says := range map[string]string{program: "libnss3.so is missing", program + "-not-there": "no such file"} {
		dir, err := chrome.NewDir(base)
		must(t, err)
		if _, err := chrome.Start(t.Context(), chrome.Options{Path: path, Dir: dir}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v", path, err)
		}
		wantEmpty(t, base)
	}
}

func TestTheWatchdogEndsABrowserOnlyPastItsLimits(t *testing.T) {
	limits := chrome.Limits{Memory: 900 << 20, Profile: 60 << 20}
	for says, greed := range map[string]string{
		"more than 900 MiB of memory": `window.kept = Array.from({length: 10}, () => new Uint8Array(100 << 20).fill(1))`,
		"more than 60 MiB on disk": `navigator.storage.getDirectory().then(async dir => {
			const file = await (await dir.getFileHandle("big", {create: true})).createWritable()
			await file.write(new Uint8Array(70 << 20).fill(1))
			await file.close()
		})`,
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			browser, reasons := browsertest.Start(t, browsertest.LoopbackOnly...), make(chan string, 1)
			browser.Watch(limits, func(reason string) { reasons <- reason })
			tab := open(t, browser, serve(t, ""))
			select {
			case reason := <-reasons:
				t.Fatalf("a modest browser was ended: %s", reason)
			case <-time.After(1500 * time.Millisecond): // the watchdog has had a look
			}
			chrome.Send(tab.session, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: greed})
			eventually(t, "the profile to go", func() bool { _, err := os.Stat(browser.Dir()); return err != nil })
			if reason := <-reasons; !strings.Contains(reason, says) {
				t.Errorf("the reason is: %s", reason)
			}
		})
	}
}
