package download_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/download"
	"gatehouse/sandbox/files/filestest"
	"gatehouse/sandbox/guard"
)

const (
	pdf = "%PDF-1.7\n1 0 obj\n<<>>\nendobj\n"
	exe = "MZ\x90\x00\x03\x00\x00\x00"
)

// rig is a browser on a site whose /get serves an attachment as its query says.
type rig struct {
	*filestest.Task
	t       *testing.T
	process *chrome.Process
	watcher *download.Watcher
	tab     chrome.Session
	begun   atomic.Int32
	open    atomic.Int32 // replies that are still being sent
}

func (r *rig) serve(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	if request.URL.Path != "/get" {
		fmt.Fprint(w, `<!doctype html><script>
			const save = (href, download) => Object.assign(document.createElement("a"), {href, download}).click()
			const get = query => document.documentElement.append(Object.assign(document.createElement("iframe"), {src: "/get?" + new URLSearchParams(query)}))
		</script>`)
		return
	}
	r.open.Add(1)
	defer r.open.Add(-1)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''"+query.Get("name"))
	if length := query.Get("length"); length != "" {
		w.Header().Set("Content-Length", length)
	}
	filler := []byte(strings.Repeat("a,b\n", 8<<10))
	switch body := query.Get("body"); body {
	case "endless":
		for _, err := w.Write(filler); err == nil; _, err = w.Write(filler) {
			continue
		}
	case "stalled":
		_, _ = w.Write(filler)
		w.(http.Flusher).Flush()
		<-request.Context().Done()
	default:
		fmt.Fprint(w, map[string]string{"pdf": pdf, "exe": exe, "virus": "a virus", "text": "clean", "32k": string(filler)}[body])
	}
}

func newRig(t *testing.T) *rig {
	r := &rig{Task: filestest.New(t, ""), t: t}
	server := httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(server.Close)
	r.process = browsertest.Start(t, browsertest.LoopbackOnly...)
	conn, ctx := r.process.Conn, t.Context()
	var err error
	r.watcher, err = download.Watch(ctx, conn, r.Space)
	r.must(err)
	t.Cleanup(r.watcher.Close)
	chrome.On(conn, browser.DownloadWillBegin, func(chrome.Session, *browser.EventDownloadWillBegin) { r.begun.Add(1) })
	created, err := chrome.Call(ctx, conn.Browser(), target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	r.must(err)
	attached, err := chrome.Call(ctx, conn.Browser(), target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	r.must(err)
	r.tab = conn.Session(attached.SessionID)
	_, err = chrome.Call(ctx, r.tab, page.Navigate, page.NavigateParams{URL: server.URL})
	r.must(err)
	r.eventually("the page", func() bool { return r.run("get") })
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) run(script string) bool {
	got, err := chrome.Call(r.t.Context(), r.tab, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: script, UserGesture: new(true)})
	return err == nil && got.ExceptionDetails == nil
}

func (r *rig) eventually(what string, condition func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// start runs a script, and waits until it has begun that many downloads.
func (r *rig) start(count int32, script string) {
	r.t.Helper()
	count += r.begun.Load()
	r.run(script)
	r.eventually(script, func() bool { return r.begun.Load() >= count })
}

// ended waits until no download is under way, and returns the lines of those that ended.
func (r *rig) ended() (lines []string) {
	r.t.Helper()
	r.watcher.Settle(r.t.Context())
	r.eventually("the downloads to end", func() (idle bool) {
		idle = true
		for _, result := range r.watcher.Take() {
			if idle = idle && !result.Running; !result.Running {
				lines = append(lines, result.Text())
			}
		}
		return idle
	})
	return lines
}

func (r *rig) want(script, part string) {
	r.t.Helper()
	r.start(1, script)
	if lines := r.ended(); len(lines) != 1 || !strings.Contains(lines[0], part) {
		r.t.Errorf("%s gave %q, want %q", script, lines, part)
	}
}

// wantOnly waits for the server to be let go, and for nothing else to be on disk.
func (r *rig) wantOnly(paths ...string) {
	r.t.Helper()
	r.eventually(fmt.Sprint("only ", paths), func() bool { return r.open.Load() == 0 && slices.Equal(filestest.OnDisk(r.Dir()), paths) })
}

func TestOnlyWhatPassesIsKept(t *testing.T) {
	r := newRig(t)
	r.want(`get({name: "invoice.pdf", body: "pdf"})`, `Downloaded "downloads/invoice.pdf" (29 bytes, sha256 `+guard.Hash([]byte(pdf)))
	// Chrome keeps such a name only if it runs in a UTF-8 locale.
	r.want(`save(URL.createObjectURL(new Blob(["a,b"])), "Отчёт.csv")`, `Downloaded "downloads/Отчёт.csv"`)
	r.want(`save("data:text/csv,private", "Отчёт.csv")`, `Downloaded "downloads/Отчёт (2).csv"`)
	if url := r.Rows("download")[2]["url"]; url != "data:" {
		t.Errorf("the journal has the URL %q", url)
	}
	r.want(`get({name: "invoice.pdf", body: "exe"})`, "downloads.types: it is named as pdf, but its content is exe")
	r.want(`get({name: "setup.exe", body: "endless"})`, "downloads.types: .exe files")
	r.want(`get({name: "a%E2%80%AEtxt.sh", body: "text"})`, "downloads.types: .sh files")
	r.want(`get({name: "short.csv", body: "32k", length: 99999})`, "broke off")
	r.wantOnly("downloads/invoice.pdf", "downloads/Отчёт (2).csv", "downloads/Отчёт.csv")

	for _, name := range []string{"..%2F..%2Fup.txt", ".hidden.txt", "CON.txt", "a%0A%1B.txt", strings.Repeat("x", 400) + ".txt"} {
		r.want(`get({name: "`+name+`", body: "text"})`, `Downloaded "downloads/`)
	}
	for _, path := range filestest.OnDisk(filepath.Dir(r.Dir())) {
		info, err := os.Stat(filepath.Join(filepath.Dir(r.Dir()), path))
		name, inside := strings.CutPrefix(path, "t1/downloads/")
		if err != nil || info.Mode()&0o111 != 0 || !inside || name[0] == '.' || name == "CON.txt" || strings.ContainsAny(name, "/\n\x1b") {
			t.Errorf("%q is on disk (%v)", path, err)
		}
	}
	if runtime.GOOS != "windows" {
		r.SetPolicy("[downloads]\nscan = ['sh', '-c', '! grep -q virus \"$0\"']")
		r.want(`get({name: "bad.txt", body: "virus"})`, "downloads.scan: the scan did not pass it")
		r.want(`get({name: "good.txt", body: "text"})`, `Downloaded "downloads/good.txt"`)
	}
	if kept := r.Close(); slices.Contains(kept, "downloads/bad.txt") {
		t.Errorf("kept %q", kept)
	}
}

func TestLimitsCutADownloadOff(t *testing.T) {
	r := newRig(t)
	r.SetPolicy("[downloads]\nmax_size = '10MiB'")
	r.want(`get({name: "a.csv", body: "endless"})`, "downloads.max_size: it is larger than 10MiB")
	t.Logf("an endless body was cut off at %.0f bytes", r.Rows("download")[0]["size"])
	r.want(`get({name: "a.csv", body: "stalled", length: 99999999})`, "downloads.max_size")
	r.SetPolicy("[downloads]\nmax_size = '3B'")
	r.want(`save("data:text/csv,abcd", "a.csv")`, "downloads.max_size")
	r.want(`save("data:text/csv,abc", "a.csv")`, "Downloaded")

	r.SetPolicy("[downloads]\nmax_size = '1GiB'\n[limits]\ndisk = '20kB'")
	r.Person = func(context.Context, guard.Question) guard.Choice { return guard.Allow }
	r.want(`get({name: "b.csv", body: "32k", length: 32768})`, "Downloaded")
	r.Person = func(ctx context.Context, _ guard.Question) guard.Choice {
		<-ctx.Done()
		return guard.Deny
	}
	r.want(`get({name: "c.csv", body: "endless"})`, "limits.disk: it ran far past")
	r.Person = nil
	r.want(`get({name: "c.csv", body: "32k"})`, "the person did not raise it")
	r.wantOnly("downloads/a.csv", "downloads/b.csv")
}

func TestFloodsAreBounded(t *testing.T) {
	r := newRig(t)
	const flood = download.MaxUntaken + 5
	for range flood {
		r.start(1, `save("data:text/plain,a", "a.txt")`)
		r.watcher.Settle(t.Context())
		time.Sleep(110 * time.Millisecond) // Chrome itself drops the eleventh download in a second
	}
	lines := strings.Join(r.ended(), "\n")
	if strings.Count(lines, "Downloaded") != download.MaxUntaken || !strings.Contains(lines, `"5 more": limit: `) {
		t.Errorf("got %s", lines)
	}
	kept, _ := r.List("")
	r.eventually("the excess to go", func() bool { return len(filestest.OnDisk(r.Dir())) == len(kept) })

	// One host gets only six connections.
	for i := range download.MaxAtOnce + 1 {
		r.start(1, fmt.Sprintf(`document.documentElement.append(Object.assign(document.createElement("iframe"),
			{src: "http://h%d.test:" + location.port + "/get?name=slow.csv&body=stalled"}))`, i))
	}
	results := r.watcher.Take()
	if last := results[len(results)-1].Text(); !strings.Contains(last, "under way already") || !strings.Contains(results[0].Text(), "Still downloading") {
		t.Errorf("got %+v", results)
	}
	if listed, _ := r.List(""); len(listed) != len(kept) {
		t.Errorf("the agent sees %v", listed)
	}
	r.process.Close()
	if lines := r.ended(); len(lines) != download.MaxAtOnce || !strings.Contains(lines[0], "network: ") {
		t.Errorf("after the browser's end: %q", lines)
	}
	// Chrome may have begun a file that it did not live to remove, and only Close can be sure of those.
	r.watcher.Close()
	if left := filestest.OnDisk(r.Dir()); len(left) != len(kept) {
		t.Errorf("on disk are %q", left)
	}
}
