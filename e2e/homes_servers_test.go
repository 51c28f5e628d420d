package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
)

// The secrets in the released homes. They open nothing but the servers below, and must never change.
const (
	fakeKey          = "fake-shop-key-for-tests-0001"
	fakeClientSecret = "fake-client-secret-for-tests-0001"
	fakeRefreshToken = "fake-refresh-token-for-tests-0001"
	fakeFirstToken   = "fake-access-token-for-tests-0001"
	fakeNextToken    = "fake-access-token-for-tests-0002"
	fakeSession      = "fake-session-cookie-for-tests-0001"
)

// homeServers are what a released home's accounts and login belong to, by name.
type homeServers map[string]*server

func newHomeServers(t *testing.T) homeServers {
	s := homeServers{"shop": newServer(t), "notes": newServer(t), "portal": newServer(t)}
	s["shop"].mux.HandleFunc("GET /v1/orders", withBearer(fakeKey, args{"orders": []args{{"total": 40}, {"total": 2}}}))
	s["shop"].serveFile("/v1/sales", "day,total\n1,40\n2,2\n")
	serveNotes(s["notes"])
	servePortal(s["portal"])
	return s
}

func withBearer(token string, value any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		reply(w, value)
	}
}

// serveNotes is an OAuth provider whose API takes only a refreshed token, so
// that a refresh is needed whatever the date.
func serveNotes(s *server) {
	s.mux.HandleFunc("GET /pages", withBearer(fakeNextToken, args{"title": "Shopping list"}))
	s.mux.HandleFunc("GET /authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=fake&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	s.mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		got := s.received("POST") // the server has read the body
		form, _ := url.ParseQuery(got[len(got)-1].body)
		token := fakeFirstToken
		if form.Get("grant_type") == "refresh_token" {
			token = fakeNextToken
		}
		if _, secret, _ := r.BasicAuth(); secret != fakeClientSecret || form.Get("code") != "fake" && form.Get("refresh_token") != fakeRefreshToken {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		reply(w, args{"token_type": "Bearer", "access_token": token, "refresh_token": fakeRefreshToken, "expires_in": 3600})
	})
}

// servePortal keeps a session in each of the three places that a saved login covers.
// Its cookie has no end, since Chrome lets none last over 400 days.
func servePortal(s *server) {
	const openStore = `const request = indexedDB.open("portal");
		request.onupgradeneeded = () => request.result.createObjectStore("notes");
		await new Promise(done => request.onsuccess = done);
		const store = request.result.transaction("notes", "readwrite").objectStore("notes");`
	s.page("/sign-in", quarters+`<form method=post action=/session><button>Sign in now</button></form>`)
	s.mux.HandleFunc("POST /session", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: fakeSession, HttpOnly: true})
		fmt.Fprint(w, `<!doctype html><p>Welcome<script type=module>`, openStore, `localStorage.note = "apples";
			store.put("pears", "note"); store.transaction.oncomplete = () => fetch("/landed")</script>`)
	})
	s.mux.HandleFunc("GET /invoices", func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("session")
		fmt.Fprint(w, `<!doctype html><body><script type=module>`, openStore, `store.get("note").onsuccess = got => document.body.textContent = `,
			fmt.Sprintf(`"Signed in: %t, with " + localStorage.note + " and " + got.target.result</script>`, err == nil && cookie.Value == fakeSession))
	})
}
