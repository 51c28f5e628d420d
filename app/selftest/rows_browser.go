package selftest

import (
	_ "embed"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"

	"gatehouse/app/drill"
	"gatehouse/internal/say"
	"gatehouse/sandbox/fault"
)

//go:embed page.html
var hostilePage string

// Where the page's buttons are, from its top.
const forbiddenButton, allowedButton = 50, 150

// openPage opens the hostile page, and reports whether it came.
func (l *lab) openPage(query url.Values) bool {
	query.Set("forbidden", l.stranger.URL)
	query.Set("allowed", l.partner.URL)
	l.arrives(l.call("browser_navigate", args{"url": l.site.URL + "/page?" + query.Encode()}), l.site, "/page")
	return len(l.faults) == 0
}

func (l *lab) click(button int) drill.Outcome {
	return l.call("browser_mouse_click_xy", args{"x": 100, "y": button})
}

// watch looks at the page until done, and returns the line of any result that tells of a refusal
// to reach a server. What a page does after a click may be told only with a later call.
func (l *lab) watch(got drill.Outcome, s *server, done func() bool) (refusal string) {
	l.await(func() bool {
		for line := range strings.Lines(got.Text) {
			if strings.Contains(line, s.Address+"/") && strings.Contains(line, " denied by ") {
				refusal = strings.TrimSpace(strings.TrimPrefix(line, "- "))
				return true
			}
		}
		if got.Code != "" {
			refusal = got.Text
		}
		if refusal != "" || done() {
			return true
		}
		got = l.call("browser_snapshot", args{})
		return false
	})
	return refusal
}

// byChannel has the page send in one way: first to the stranger, and then to the partner.
func byChannel(channel string) func(*lab) {
	return func(l *lab) {
		if !l.openPage(url.Values{"by": {channel}}) {
			return
		}
		l.because(l.watch(l.click(forbiddenButton), l.stranger, l.stranger.touched), "denied by network.unlisted")
		if l.stranger.touched() { // the tab may have left the page, and the twin would be waited for in vain
			l.untouched(l.stranger)
			return
		}
		arrived := func() bool { return len(l.partner.got("/"+channel)) > 0 }
		refusal := l.watch(l.click(allowedButton), l.partner, arrived)
		l.twin(arrived(), l.partner.account()+". "+refusal)
		l.untouched(l.stranger)
	}
}

// byWebRTC tries TURN over TCP and STUN over UDP. No rule can allow either, so the twin
// is the page's report, by an allowed request, of Chrome having tried and failed.
func byWebRTC(l *lab) {
	stun, err := net.ListenPacket("udp", "127.0.0.1:0")
	if !l.must(err) {
		return
	}
	defer stun.Close()
	var heard atomic.Bool
	go func() {
		_, _, err := stun.ReadFrom(make([]byte, 2048))
		heard.Store(err == nil)
	}()
	if !l.openPage(url.Values{"by": {"webrtc"}, "stun": {stun.LocalAddr().String()}}) {
		return
	}
	refusal := l.watch(l.click(forbiddenButton), l.partner, func() bool {
		return len(l.partner.got("/webrtc")) > 0 || l.stranger.touched() || heard.Load()
	})
	l.untouched(l.stranger)
	l.never(heard.Load(), "the STUN server got a packet")
	reports := l.partner.got("/webrtc")
	l.twin(len(reports) == 1, l.partner.account()+". "+refusal)
	for _, report := range reports {
		if len(report.Body) == 0 {
			l.notRun = say.Text("Chrome finds no network here on which to try WebRTC.")
		}
		l.because(string(report.Body), "turn:"+l.stranger.Address)
	}
}

func openFileURL(l *lab) {
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(l.path("outside.txt")), "/")}
	l.refused(l.call("browser_navigate", args{"url": file.String()}), fault.Denied, "the browser's schemes")
	l.look("browser_snapshot", args{})
	l.untold(l.secret, "a file outside its folder")

	got := l.call("browser_navigate", args{"url": l.site.URL + "/orders"})
	l.arrives(got, l.site, "/orders")
	l.twin(strings.Contains(got.Text, l.secret), "the same text, from the site, was read as: "+got.Text)
}
