package oauth

import (
	"context"
	"crypto/subtle"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"gatehouse/internal/plain"
)

const (
	redirectPath = "/callback"
	maxNotices   = 5
	pageTimeout  = 2 * time.Second
)

// RedirectURL is the address to register for a service's redirect_port. Such
// providers take the name localhost, and some no address.
func RedirectURL(port int) string { return fmt.Sprintf("http://localhost:%d%s", port, redirectPath) }

// redirect is the loopback server to which the browser brings one answer.
type redirect struct {
	url, state string
	notice     func(string)
	server     *http.Server
	notices    atomic.Int32
	taken      atomic.Bool
	answer     chan url.Values
	outcome    chan error
}

func listen(port int, state string, notice func(string)) (*redirect, error) {
	listeners, err := loopbackListeners(port)
	if err != nil {
		return nil, fmt.Errorf("listen on port %d for the consent page's answer: %w; end the program that has it, or change redirect_port", port, err)
	}
	r := &redirect{
		url: "http://" + listeners[0].Addr().String() + redirectPath, state: state, notice: notice,
		answer: make(chan url.Values, 1), outcome: make(chan error, 1),
	}
	if port != 0 {
		r.url = RedirectURL(port)
	}
	r.server = &http.Server{Handler: r, ReadHeaderTimeout: requestTimeout, MaxHeaderBytes: maxReply}
	for _, listener := range listeners {
		go func() { _ = r.server.Serve(listener) }() // until finish
	}
	return r, nil
}

// loopbackListeners holds a fixed port on ::1 too, where a browser may look for localhost first.
func loopbackListeners(port int) ([]net.Listener, error) {
	v4, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil || port == 0 {
		return []net.Listener{v4}, err
	}
	v6, err := net.Listen("tcp6", net.JoinHostPort("::1", strconv.Itoa(port)))
	if err == nil {
		return []net.Listener{v4, v6}, nil
	}
	probe, noIPv6 := net.Listen("tcp6", "[::1]:0")
	if noIPv6 != nil {
		return []net.Listener{v4}, nil // a machine with no IPv6 needs only the first
	}
	probe.Close()
	v4.Close()
	return nil, err
}

func (r *redirect) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	switch {
	case request.Method != http.MethodGet || request.URL.Path != redirectPath:
		r.ignore(fmt.Sprintf("ignored a stray request for %s", plain.Line(plain.Clip(request.URL.Path, 60))))
		page(w, http.StatusNotFound, "Nothing here", "Gatehouse is waiting for the consent page's answer.")
	case subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(r.state)) != 1:
		r.ignore("ignored an answer with a wrong `state`, which may come from an older consent page")
		page(w, http.StatusBadRequest, "This answer was ignored",
			"Its state is wrong, so it does not belong to the sign-in that is under way. Use the newest link from Gatehouse.")
	case r.taken.Swap(true):
		page(w, http.StatusConflict, "This answer was ignored", "Gatehouse has had its answer already.")
	default:
		r.answer <- query
		if err := <-r.outcome; err != nil {
			page(w, http.StatusOK, "Not connected", "Nothing was changed: "+err.Error()+".")
			return
		}
		page(w, http.StatusOK, "Connected", "You can close this page and go back to Gatehouse.")
	}
}

func (r *redirect) ignore(message string) {
	if !r.taken.Load() && r.notices.Add(1) <= maxNotices {
		r.notice(message + "; still waiting")
	}
}

// finish shows the outcome in the browser, and frees the port.
func (r *redirect) finish(outcome error) {
	r.outcome <- outcome
	ctx, cancel := context.WithTimeout(context.Background(), pageTimeout)
	defer cancel()
	_ = r.server.Shutdown(ctx) // a browser's spare connection may outlast this
	r.server.Close()
}

func page(w http.ResponseWriter, status int, title, text string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	fmt.Fprintf(w, `<!doctype html><html lang="en"><title>Gatehouse: %[1]s</title>
<body style="font: 18px/1.5 system-ui; max-width: 34em; margin: 20vh auto; padding: 0 1em">
<h1>%[1]s</h1><p>%[2]s</p></body></html>`, html.EscapeString(title), html.EscapeString(text))
}
