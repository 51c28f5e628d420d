package logins

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/storage"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/browser/tabs"
	"gatehouse/vault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *Store {
	dir := t.TempDir()
	return Open(filepath.Join(dir, "logins"), vault.Open(vault.Config{Dir: filepath.Join(dir, "secrets"), KeyFile: filepath.Join(dir, "key")}))
}

func newBrowser(ctx context.Context, t *testing.T) (*chrome.Conn, *tabs.Tabs) {
	conn := browsertest.Start(t, browsertest.LoopbackOnly...).Conn
	all, err := tabs.Track(ctx, conn, tabs.Config{Script: ";", Prepare: func(*tabs.Tab, chrome.Session) {}, Limit: func() int { return 5 }})
	must(t, err)
	return conn, all
}

const fill = `async () => {
	localStorage.token = "local-ключ"
	await new Promise((done) => {
		const opening = indexedDB.open("auth", 3)
		opening.onupgradeneeded = () => {
			const users = opening.result.createObjectStore("users", {keyPath: "id"})
			users.createIndex("byName", "name")
			users.put({id: 1, name: "maria", at: new Date(5), bytes: new Uint8Array([7]), roles: new Map([["a", [1n]]])})
			users.put({id: 2, name: "blob", file: new Blob(["x"])})
			opening.result.createObjectStore("pairs").put("value", "key")
		}
		opening.onsuccess = () => done(opening.result.close())
	})
}`

const describe = `async () => {
	const sent = await (await fetch("/cookies")).text()
	if (!(await indexedDB.databases()).length) return [sent, localStorage.token].join("|")
	const done = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result))
	const db = await done(indexedDB.open("auth")), store = (name) => db.transaction(name).objectStore(name)
	const user = await done(store("users").index("byName").get("maria"))
	return [sent, localStorage.token, db.version, user.at.getTime(), user.bytes[0], typeof user.roles.get("a")[0], await done(store("pairs").get("key"))].join("|")
}`

func TestALoginSignsInItsOwnSitesAloneWithNoRequest(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.URL.Path == "/cookies" {
			fmt.Fprint(w, r.Header.Get("Cookie"))
		} else if requests.Add(1) > 0 && r.URL.Path == "/in" {
			w.Header()["Set-Cookie"] = []string{"sid=session-0123456789; HttpOnly", "lang=english; Max-Age=9999; Domain=a.test"}
		}
	}))
	defer server.Close()
	run := func(all *tabs.Tabs, host, script string) (result string) {
		tab, err := all.New(ctx)
		must(t, err)
		must(t, visit(ctx, all, tab, strings.Replace(server.URL, "127.0.0.1", host, 1)+"/"))
		must(t, tab.Main.Call(ctx, &result, script))
		return result
	}

	store := newStore(t)
	conn, all := newBrowser(ctx, t)
	for _, host := range []string{"app.a.test", "nota.test"} {
		run(all, host, `async () => { await fetch("/in"); await (`+fill+`)() }`)
	}
	must(t, store.Save(ctx, "portal", conn, all, []string{"http://nota.test"}))
	must(t, store.Save(ctx, "portal", conn, all, []string{"http://a.test"}))
	// A browser that has lost its cookies does not replace it.
	_, err := chrome.Call(ctx, conn.Browser(), storage.ClearCookies, storage.ClearCookiesParams{})
	must(t, err)
	if err := store.Save(ctx, "portal", conn, all, []string{"http://a.test"}); err == nil || !strings.Contains(err.Error(), "the saved one stays") {
		t.Errorf("saving no cookies over a login gave %v", err)
	}
	for _, tab := range all.List() {
		must(t, tab.Close(ctx))
	}
	sealed, err := os.ReadFile(store.path("portal"))
	if err != nil || bytes.Contains(sealed, []byte("session-")) || bytes.Contains(sealed, []byte("a.test")) {
		t.Errorf("the file can be read (%v)", err)
	}

	login, err := store.Load(ctx, "portal")
	must(t, err)
	conn, all = newBrowser(ctx, t)
	hidden := &secrets.Set{}
	requests.Store(0)
	must(t, login.Apply(ctx, conn, all, hidden))
	if requests.Load() != 0 || all.List()[0].Main.Document().URL != "about:blank" || !slices.Equal(hidden.Theirs(), []string{"session-0123456789"}) {
		t.Errorf("%d requests, a tab at %v, the secrets %q", requests.Load(), all.List()[0].Main.Document(), hidden.Theirs())
	}
	for host, want := range map[string]string{
		"app.a.test": "local-ключ|3|5|7|bigint|value", "www.a.test": "lang=english|", "nota.test": "|",
	} {
		got := run(all, host, describe)
		if !strings.HasSuffix(got, want) || strings.Contains(got, "sid=session-0123456789") != (host == "app.a.test") {
			t.Errorf("%s has %q, want it to end in %q", host, got, want)
		}
	}
}

func TestTheStoreSaysWhatIsWrong(t *testing.T) {
	ctx, store := t.Context(), newStore(t)
	for name, version := range map[string]int{"good": 1, "newer": 2, "torn": 1} {
		must(t, store.write(ctx, name, kept{Version: version, Sites: []string{"https://a.example"}}))
	}
	must(t, os.Truncate(store.path("torn"), 220))
	list, err := store.List(ctx)
	if got := fmt.Sprint(list); err != nil || len(list) != 3 || list[0].Problem != "" || list[0].Sites[0] != "https://a.example" ||
		!strings.Contains(list[1].Problem, "newer Gatehouse") || !strings.Contains(list[2].Problem, "damaged") {
		t.Errorf("got %s, %v", got, err)
	}

	copied, err := os.ReadFile(store.path("good"))
	must(t, errors.Join(err, store.Forget(ctx, "good")))
	if _, err := store.Load(ctx, "good"); !errors.Is(err, ErrNotFound) || !errors.Is(store.Forget(ctx, "good"), ErrNotFound) {
		t.Errorf("a forgotten login gives %v", err)
	}
	must(t, os.WriteFile(store.path("good"), copied, 0o600))
	if _, err := store.Load(ctx, "good"); !errors.Is(err, vault.ErrNotFound) {
		t.Errorf("a copy of a forgotten login gives %v", err)
	}
	for _, name := range []string{"", "../key", "a/b", "Good", "a.b"} {
		if _, err := store.Load(ctx, name); err == nil || !strings.Contains(err.Error(), "cannot name") {
			t.Errorf("%q gives %v", name, err)
		}
	}
}

func TestWhatBelongsToASite(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https://a.example", "https://x.a.example:8443"}: true, {"https://a.example", "http://a.example"}: false,
		{"https://a.example", "https://nota.example"}: false, {"https://a.example", "https://a.example.evil.example"}: false,
		{"http://127.0.0.1:81", "http://127.0.0.1:81"}: true, {"http://127.0.0.1:81", "http://127.0.0.1:82"}: false,
		{"http://localhost", "http://x.localhost"}: false, {"", "://"}: false,
	} {
		if hasOrigin(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
