package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"
)

func TestFaultsOfTheClockAgeATeamPolicy(t *testing.T) {
	w, setClock := newShiftedWorld(t)
	l, site := lead{w, filepath.Join(filepath.Dir(w.program), "team")}, newServer(t)
	must(t, os.Mkdir(l.folder, 0o755))
	l.ok("policy", "keygen", "team", "--no-password")
	l.allowAll(site)
	l.sign(1, "")
	var down, refused atomic.Bool
	host := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			refused.Store(true)
			panic(http.ErrAbortHandler)
		}
		http.FileServer(http.Dir(l.dir)).ServeHTTP(w, r)
	}))
	defer host.Close()
	roots := filepath.Join(l.dir, "roots.pem")
	l.save(roots, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw})))
	l.env = append(l.env, "SSL_CERT_FILE="+roots)
	l.install("team.pub")
	l.save(filepath.Join(l.folder, "source.toml"), fmt.Sprintf("url = %q\nmax_age = \"1h\"", host.URL+"/team.toml"))
	l.serve()
	bot := l.agent()
	read := func() result {
		time.Sleep(100 * time.Millisecond) // a task may make only so many requests
		return bot.call("fetch", args{"url": site.URL})
	}
	read().ok()

	// A machine that wakes from sleep sees the same: only its wall clock has moved.
	down.Store(true)
	setClock(aDay)
	eventually(t, "the copy to be too old", func() bool { return refused.Load() && read().failed })
	before := len(site.received(""))
	read().fails("denied", "max_age")
	down.Store(false)
	setClock(2 * aDay)
	eventually(t, "a new copy to be in force", func() bool { return !read().failed })
	if got := len(site.received("")) - before; got != 1 {
		t.Errorf("%d reads arrived since the copy was too old, want only the last", got)
	}
}
