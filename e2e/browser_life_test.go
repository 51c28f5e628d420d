//go:build !windows

package e2e

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"gatehouse/browser/browsertest"
)

// keeperPage stores its query in every way that it can, if it has one, and shows what is stored.
const keeperPage = `<!doctype html><title>Keeper</title><script src="/cached.js"></script><body><script type="module">
const given = location.search.slice(1);
const file = await (await navigator.storage.getDirectory()).getFileHandle("kept", {create: true});
if (given) {
  document.cookie = "kept=" + given + "; max-age=999";
  localStorage.kept = given;
  await new Promise(done => indexedDB.open(given).onsuccess = done);
  await caches.open(given);
  const writer = await file.createWritable();
  await writer.write("file of " + given);
  await writer.close();
}
const kept = [document.cookie.slice(5), localStorage.kept, (await indexedDB.databases())[0]?.name, (await caches.keys())[0], (await (await file.getFile()).text()).slice(8)];
document.body.textContent = "Holds " + kept.map(value => value || "nothing").join(" ") + ", from download " + download;
</script>`

// keeper is a site whose page leaves traces in a browser.
type keeper struct {
	*server
	w *world
}

func newKeeper(t *testing.T) keeper {
	browsertest.Path(t)
	w := newWorld(t)
	k := keeper{w.withSite(""), w}
	k.mux.HandleFunc("/keeper", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, keeperPage) })
	var downloads atomic.Int32
	k.mux.HandleFunc("/cached.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=999")
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, "var download = %d", downloads.Add(1))
	})
	return k
}

// visit returns what the page shows.
func (k keeper) visit(bot *agent, query string) string {
	bot.t.Helper()
	bot.call("browser_navigate", args{"url": k.URL + "/keeper?" + query}).ok()
	bot.call("browser_wait_for", args{"text": "from download"}).ok()
	return bot.call("browser_snapshot", nil).ok().text
}

// A usedChrome is the browser of one task, as the system sees it.
type usedChrome struct {
	profile   string
	main      int
	processes []browsertest.Process
}

var profileArgument = regexp.MustCompile(`--user-data-dir=(\S+)`)

// chromes returns the browsers of the home.
func (k keeper) chromes() (all []usedChrome) {
	for _, p := range browsertest.Under(k.w.t, k.w.home) {
		profile := profileArgument.FindStringSubmatch(p.Command)
		if profile != nil && strings.Contains(p.Command, "--remote-debugging-pipe") && !strings.Contains(p.Command, "--type=") {
			all = append(all, usedChrome{profile[1], p.ID, browsertest.Under(k.w.t, filepath.Dir(profile[1]))})
		}
	}
	return all
}

// use has the agent open the page, and returns the browser in whose profile that left a trace.
func (k keeper) use(bot *agent) usedChrome {
	bot.t.Helper()
	mark := rand.Text()
	k.visit(bot, mark)
	for _, c := range k.chromes() {
		found := false
		_ = filepath.WalkDir(c.profile, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				data, _ := os.ReadFile(path) // Chrome's files come and go
				found = found || bytes.Contains(data, []byte("file of "+mark))
			}
			return nil
		})
		if found {
			return c
		}
	}
	bot.t.Fatal("no browser of this home has what the page stored")
	return usedChrome{}
}

func (c usedChrome) awaitNoProcess(t *testing.T) {
	t.Helper()
	eventually(t, "the browser's processes to end", func() bool { return len(browsertest.Left(t, c.processes)) == 0 })
}

func (c usedChrome) hasFiles() bool {
	_, err := os.Stat(filepath.Dir(c.profile))
	return err == nil
}

func (c usedChrome) awaitGone(t *testing.T) {
	t.Helper()
	c.awaitNoProcess(t)
	eventually(t, "the browser's profile to go", func() bool { return !c.hasFiles() })
}

// awaitNoChrome waits until the home has no browser's process, and none of those browsers' folders or any beside them.
func (k keeper) awaitNoChrome(like usedChrome) {
	k.w.t.Helper()
	eventually(k.w.t, "every browser of the home to go", func() bool {
		left, _ := filepath.Glob(filepath.Join(filepath.Dir(filepath.Dir(like.profile)), "chrome-*"))
		return len(left)+len(browsertest.Under(k.w.t, k.w.home)) == 0
	})
}

func TestTasksShareNoCookieStorageOrCache(t *testing.T) {
	k := newKeeper(t)
	holds := func(value string, download int) string {
		return fmt.Sprintf("Holds%s, from download %d", strings.Repeat(" "+value, 5), download)
	}
	first, second := k.w.agent(), k.w.agent()
	wantIn(t, k.visit(first, "apples"), holds("apples", 1))
	wantIn(t, k.visit(second, ""), holds("nothing", 2))
	wantIn(t, k.visit(second, "pears"), holds("pears", 2))
	wantIn(t, k.visit(first, ""), holds("apples", 1))

	first.call("task_end", nil).ok()
	wantIn(t, k.visit(first, ""), holds("nothing", 3))
}

func TestABrowserGoesWithItsTaskOrItsClient(t *testing.T) {
	k := newKeeper(t)
	k.w.serve()
	bot, other := k.w.agent(), k.w.agent()
	other.script("return 1").ok()
	if early := k.chromes(); len(early) > 0 {
		t.Errorf("a browser runs before anybody has used one: %v", early)
	}

	ended := k.use(bot)
	bot.call("task_end", nil).ok()
	ended.awaitGone(t)

	last := k.use(bot)
	must(t, bot.bridge.Process.Kill())
	last.awaitGone(t)
	k.awaitNoChrome(last)
	other.script("return 1").ok()
}

func TestAStopEndsTheBrowser(t *testing.T) {
	k := newKeeper(t)
	k.w.serve()
	used := k.use(k.w.agent())
	k.w.ok("stop")
	used.awaitGone(t)
	k.awaitNoChrome(used)
}

func TestAKilledCoreLeavesNoBrowserAndTheNextStartNoProfile(t *testing.T) {
	k := newKeeper(t)
	person, bot := k.w.serve(), k.w.agent()
	used := k.use(bot)
	// Held still, the bridge cannot start the next core before the profile has been seen.
	must(t, bot.bridge.Process.Signal(syscall.SIGSTOP))
	must(t, person.core.Process.Kill())
	_ = person.quit()
	used.awaitNoProcess(t)
	eventually(t, "the browser to end", func() bool { return len(browsertest.Under(t, k.w.home)) == 0 })
	if !used.hasFiles() {
		t.Error("the crash left no profile, so the sweep is not tested")
	}
	must(t, bot.bridge.Process.Kill())

	k.w.serve()
	k.awaitNoChrome(used)
}

func TestAfterAKilledTabOrBrowserTheNextCallWorks(t *testing.T) {
	k := newKeeper(t)
	bot := k.w.agent()
	wantCrash := func(what string) {
		t.Helper()
		got := bot.call("browser_snapshot", nil)
		if !got.failed {
			t.Fatalf("a snapshot of the dead %s gave: %s", what, got.text)
		}
		wantIn(t, got.text, what, "crashed", "browser_navigate")
	}

	used := k.use(bot)
	for _, p := range used.processes {
		if strings.Contains(p.Command, "--type=renderer") {
			_ = syscall.Kill(p.ID, syscall.SIGKILL) // that of the blank page may have ended
		}
	}
	wantCrash("tab")
	if again := k.use(bot); again.main != used.main {
		t.Error("a crashed tab cost the whole browser")
	}

	must(t, syscall.Kill(used.main, syscall.SIGKILL))
	wantCrash("browser")
	wantIn(t, k.visit(bot, ""), "Holds nothing")
	used.awaitGone(t)
}

func TestWithNoBrowserTheErrorSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("")
	w.settings(fmt.Sprintf("[browser]\npath = %q\n", filepath.Join(w.dir, "missing")))
	bot := w.agent()
	bot.call("browser_navigate", args{"url": site.URL}).fails("not_found", "cannot be run", "gatehouse.toml", "https://www.google.com/chrome/")
	bot.call("fetch", args{"url": site.URL}).ok()
}
