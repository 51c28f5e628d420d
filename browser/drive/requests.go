package drive

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

const (
	mostRequests = 1000 // kept for a tab
	mostSilence  = 200 * time.Millisecond
)

type request struct {
	id          network.RequestID
	loader      cdp.LoaderID
	method, url string
	scripted    bool // by fetch or XMLHttpRequest
	document    bool
	began       int
	status      int
	failure     string

	uncached bool  // its answer is marked no-store
	left     int64 // bytes still to come of that, if it is known
	lapsed   bool
	timer    *time.Timer
}

// endpoint is what the rounds of a poll have in common.
func (r *request) endpoint() string {
	path, _, _ := strings.Cut(r.url, "?")
	return r.method + " " + path
}

// requestLog is the requests of a tab's document. It holds no header or body.
type requestLog struct {
	kept     []*request
	dropped  int
	byID     map[network.RequestID]*request // those of kept that are under way
	polls    map[string]bool                // endpoints that were already being waited on when the action began
	answered int                            // when a request of the action's last ended
}

func (l *requestLog) add(r *request) {
	if l.byID == nil {
		l.byID = map[network.RequestID]*request{}
	}
	if len(l.kept) == mostRequests {
		if oldest := l.kept[0]; l.byID[oldest.id] == oldest {
			delete(l.byID, oldest.id)
		}
		l.kept = l.kept[1:]
		l.dropped++
	}
	l.kept, l.byID[r.id] = append(l.kept, r), r
}

// newDocument forgets the requests of the one before, and returns the new one's status.
func (l *requestLog) newDocument(loader cdp.LoaderID) (status int) {
	own := slices.DeleteFunc(l.kept, func(r *request) bool { return r.loader != loader })
	*l = requestLog{}
	for _, r := range own {
		if l.add(r); r.document {
			status = r.status
		}
	}
	return status
}

func (l *requestLog) markPolls() {
	l.polls = map[string]bool{}
	for _, r := range l.byID {
		// A POST to a busy endpoint, such as a GraphQL one, may well be the action's own.
		if r.scripted && r.method == http.MethodGet {
			l.polls[r.endpoint()] = true
		}
	}
}

func (l *requestLog) awaits(r *request) bool {
	return r.scripted && !r.lapsed && !l.polls[r.endpoint()]
}

func (l *requestLog) pending(since int) (count int) {
	for _, r := range l.byID {
		if r.began > since && l.awaits(r) {
			count++
		}
	}
	return count
}

func (l *requestLog) end(id network.RequestID, failure string, now int) {
	if r := l.byID[id]; r != nil {
		delete(l.byID, id)
		if r.failure = failure; l.awaits(r) {
			l.answered = now
		}
	}
}

func (d *Driver) followRequests() {
	follow(d, network.RequestWillBeSent, func(s *state, _ chrome.Session, e *network.EventRequestWillBeSent) {
		if before := s.requests.byID[e.RequestID]; before != nil && e.RedirectResponse != nil {
			before.status = int(e.RedirectResponse.Status)
		}
		if !strings.HasPrefix(e.Request.URL, "data:") {
			s.requests.add(&request{
				id: e.RequestID, loader: e.LoaderID, method: d.clip(e.Request.Method, 20), url: d.clip(e.Request.URL, mostLine), began: d.clock,
				scripted: e.Type == network.ResourceTypeFetch || e.Type == network.ResourceTypeXHR, document: e.Type == network.ResourceTypeDocument,
			})
		}
	})
	follow(d, network.ResponseReceived, func(s *state, _ chrome.Session, e *network.EventResponseReceived) {
		r := s.requests.byID[e.RequestID]
		if r == nil {
			return
		}
		r.status = int(e.Response.Status)
		if e.Response.MimeType == "text/event-stream" || r.status == http.StatusNoContent {
			s.requests.end(e.RequestID, "", d.clock)
		} else if r.scripted && strings.Contains(header(e.Response, "Cache-Control"), "no-store") {
			r.uncached = true
			r.left, _ = strconv.ParseInt(header(e.Response, "Content-Length"), 10, 64)
			if header(e.Response, "Content-Encoding") != "" {
				r.left = 0
			}
			d.lapse(r)
		}
	})
	follow(d, network.DataReceived, func(s *state, _ chrome.Session, e *network.EventDataReceived) {
		if r := s.requests.byID[e.RequestID]; r != nil && r.uncached && e.DataLength > 0 {
			if r.left -= e.DataLength; r.left == 0 {
				s.requests.end(e.RequestID, "", d.clock)
			} else {
				d.lapse(r)
			}
		}
	})
	follow(d, network.LoadingFinished, func(s *state, _ chrome.Session, e *network.EventLoadingFinished) {
		s.requests.end(e.RequestID, "", d.clock)
	})
	follow(d, network.LoadingFailed, func(s *state, _ chrome.Session, e *network.EventLoadingFailed) {
		s.requests.end(e.RequestID, cmp.Or(e.ErrorText, string(e.BlockedReason)), d.clock)
		// No document will come of it. If the old one is still loading, nothing else says so.
		if e.Canceled && string(s.awaited) == string(e.RequestID) {
			s.drop(d.clock)
			delete(s.frames, s.tab.Main.ID)
		}
	})
}

// lapse stops the wait for an uncached request unless more of it comes soon. Chrome
// never ends one whose body the page does not read, and no event says that it will not.
func (d *Driver) lapse(r *request) {
	if r.lapsed = false; r.timer == nil {
		r.timer = time.AfterFunc(mostSilence, func() { d.change(func() { r.lapsed = true }) })
	} else {
		r.timer.Reset(mostSilence)
	}
}

func header(response *network.Response, name string) string {
	for key, value := range response.Headers {
		if text, _ := value.(string); strings.EqualFold(key, name) {
			return strings.ToLower(text)
		}
	}
	return ""
}

// Requests lists the requests of the tab's document whose address matches a regular
// expression. Without static, it leaves out the pages, images, scripts and such that loaded well.
func (d *Driver) Requests(tab *tabs.Tab, static bool, filter string) (string, error) {
	pattern, err := regexp.Compile(filter)
	if err != nil {
		return "", fault.New(fault.Invalid, "The filter is not a regular expression: %v. Try a plain part of the address, such as /api/.", err)
	}
	var kept []request
	var dropped, hidden int
	d.update(tab, func(s *state) {
		for _, r := range s.requests.kept {
			kept = append(kept, *r)
		}
		dropped = s.requests.dropped
	})
	var lines []string
	for i, r := range kept {
		// Matched against what is shown, or the filter could spell out a secret in an address.
		r.url = d.clip(r.url, 2*mostLine)
		switch {
		case !pattern.MatchString(r.url):
		case !static && !r.scripted && r.failure == "" && r.status > 0 && r.status < 400:
			hidden++
		default:
			lines = append(lines, fmt.Sprintf("%d. [%s] %s%s", dropped+i+1, r.method, r.url, r.result()))
		}
	}
	text := cmp.Or(listing(lines, dropped, "Narrow the list with filter."), "No requests.")
	if hidden > 0 {
		text += fmt.Sprintf("\n(%d static requests are not shown. Set static to see them.)", hidden)
	}
	return text, nil
}

func (r *request) result() string {
	switch {
	case r.failure != "":
		return " => [FAILED] " + r.failure
	case r.status > 0:
		return fmt.Sprintf(" => [%d] %s", r.status, http.StatusText(r.status))
	}
	return ""
}
