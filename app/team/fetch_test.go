package team

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/policies"
)

// host is the server that a rig's folder names.
type host struct {
	*httptest.Server
	handler atomic.Pointer[http.HandlerFunc]
}

func (r *rig) host(bounds string) *host {
	h := &host{}
	h.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { (*h.handler.Load())(w, req) }))
	r.t.Cleanup(h.Close)
	r.write(SourceFile, "url = '"+h.URL+"/team.toml'\n"+bounds)
	return h
}

func serving(s signed) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		_, _ = w.Write(map[string][]byte{"team.toml": s.Policy, "team.toml.minisig": s.Signature}[filepath.Base(req.URL.Path)])
	}
}

func (h *host) fetch(source *Source, handler http.HandlerFunc) Status {
	h.handler.Store(&handler)
	return source.Fetch(context.Background(), h.Client().Transport)
}

func TestABadDownloadLeavesTheLastGoodOne(t *testing.T) {
	r := newRig(t)
	h, good, next := r.host(""), r.sign(policy(2, "a")), r.sign(policy(3, "a"))
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("plain HTTP was used") }))
	defer plain.Close()
	wantClosed(t, r.read(), "no good copy")
	wantClosed(t, h.fetch(Open(r.place), http.NotFound), "answered 404")
	wantInForce(t, h.fetch(Open(r.place), serving(good)), 2, "")
	for cause, handler := range map[string]http.HandlerFunc{
		"answered 404":          http.NotFound,
		"changed after signing": serving(signed{Policy: next.Policy, Signature: good.Signature}),
		"older than 2":          serving(r.sign(policy(1, "a"))),
		"with serial 2":         serving(r.sign(policy(2, "b"))),
		"over the limit":        serving(signed{Policy: make([]byte, policies.MaxFileSize+1)}),
		"not HTTPS":             http.RedirectHandler(plain.URL, http.StatusFound).ServeHTTP,
		"more than 5 times":     http.RedirectHandler("/again", http.StatusFound).ServeHTTP,
	} {
		wantInForce(t, h.fetch(Open(r.place), handler), 2, cause)
		wantInForce(t, r.read(), 2, "")
	}
	wantInForce(t, h.fetch(Open(r.place), func(w http.ResponseWriter, req *http.Request) {
		if strings.HasPrefix(req.URL.Path, "/moved") {
			serving(next)(w, req)
		} else {
			http.Redirect(w, req, "/moved"+req.URL.Path, http.StatusFound)
		}
	}), 3, "")
	wantInForce(t, Open(r.place).Fetch(t.Context(), &http.Transport{}), 3, "certificate")
}

func TestTheCacheIsVerifiedAtEachRead(t *testing.T) {
	r := newRig(t)
	good := r.sign(policy(2, "a"))
	r.host("").fetch(Open(r.place), serving(good))
	wantInForce(t, r.read(), 2, "")
	edited, err := json.Marshal(signed{Policy: []byte(policy(2, "b")), Signature: good.Signature})
	must(t, err)
	for _, dir := range r.place.Memories {
		must(t, os.WriteFile(filepath.Join(dir, memoryFile), edited, 0o600))
	}
	wantClosed(t, r.read(), "no good copy")
}

func TestTheAdminBoundsTheCache(t *testing.T) {
	r := newRig(t)
	h, source, now := r.host("max_age = '1h'"), Open(r.place), time.Now()
	source.now = func() time.Time { return now }
	good := serving(r.sign(policy(2, "a")))
	h.fetch(source, good)
	now = now.Add(59 * time.Minute)
	wantInForce(t, h.fetch(source, http.NotFound), 2, "404")
	now = now.Add(2 * time.Minute)
	wantClosed(t, source.Read(), "max_age")
	wantInForce(t, h.fetch(source, good), 2, "")

	h = r.host("min_serial = 3")
	wantClosed(t, h.fetch(source, good), "min_serial of 3")
	wantInForce(t, h.fetch(source, serving(r.sign(policy(3, "a")))), 3, "")
}

func TestADownloadCountsThoughTheClockWasSetBack(t *testing.T) {
	r := newRig(t)
	h, source, now := r.host("max_age = '1h'"), Open(r.place), time.Now()
	source.now = func() time.Time { return now }
	good := serving(r.sign(policy(2, "a")))
	h.fetch(source, good)
	now = now.Add(-48 * time.Hour)
	wantClosed(t, source.Read(), "max_age")
	wantInForce(t, h.fetch(source, good), 2, "")
}
