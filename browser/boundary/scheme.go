package boundary

import (
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

const (
	schemeRule = "the browser's schemes"
	worldName  = "gatehouse-boundary"
	binding    = "refuseScheme"
)

// schemeScript stops the navigations that make no request, and that Fetch
// therefore never sees. A frame may hold what its page made itself, and so may a download.
const schemeScript = `globalThis.navigation?.addEventListener("navigate", (event) => {
	const scheme = event.destination.url.split(":", 1)[0];
	const madeHere = ["blob", "data", "about"].includes(scheme) && (window !== top || event.downloadRequest !== null);
	if (madeHere || event.destination.sameDocument || /^(https?:|about:blank)/.test(event.destination.url)) return;
	event.preventDefault();
	` + binding + `(scheme);
})`

var (
	schemeSyntax = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):`)
	hostAndPort  = regexp.MustCompile(`^[^:/]+:\d{1,5}([/?#]|$)`)
	// Browsers drop these from anywhere in a URL.
	ignoredInURL = strings.NewReplacer("\t", "", "\n", "", "\r", "")
)

// Prepare sets up a new session, of a tab or a frame. It only sends.
func (b *Boundary) Prepare(_ *tabs.Tab, session chrome.Session) {
	chrome.Send(session, runtime.AddBinding, runtime.AddBindingParams{Name: binding, ExecutionContextName: worldName})
	chrome.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: schemeScript, WorldName: worldName, RunImmediately: new(true),
	})
}

func (b *Boundary) schemeRefused(_ chrome.Session, event *runtime.EventBindingCalled) {
	if event.Name == binding {
		b.report(Refusal{Method: "GET", URL: event.Payload + ":", Rule: schemeRule, Navigation: true}, schemeDenial(event.Payload))
	}
}

// arrived empties a tab that has come to another scheme all the same, as a pop-up
// does, whose first navigation no script is told of.
func (b *Boundary) arrived(session chrome.Session, event *page.EventFrameNavigated) {
	_, scheme := cleanURL(event.Frame.URL)
	if event.Frame.ParentID == "" && scheme != "" && !isWeb(scheme) && scheme != "about" && scheme != "chrome-error" {
		b.report(Refusal{Method: "GET", URL: scheme + ":", Rule: schemeRule, Navigation: true}, schemeDenial(scheme))
		chrome.Send(session, page.Navigate, page.NavigateParams{URL: "about:blank"})
	}
}

func schemeDenial(scheme string) error {
	return fault.New(fault.Denied, "a URL that begins with %s: is denied by %s: it opens only https:// and http:// URLs, under any policy",
		plain.Clip(scheme, 40), schemeRule)
}

// cleanURL drops what a browser would, and returns the scheme in lower case, if there is one.
func cleanURL(raw string) (url, scheme string) {
	url = ignoredInURL.Replace(strings.TrimFunc(raw, func(r rune) bool { return r <= ' ' }))
	if match := schemeSyntax.FindStringSubmatch(url); match != nil {
		scheme = strings.ToLower(match[1])
	}
	return url, scheme
}

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

// CheckURL returns the URL to navigate to for what the agent gave: an http or
// https URL, or about:blank. A bare host gets https://.
func (b *Boundary) CheckURL(raw string) (string, error) {
	url, err := checkURL(raw)
	if err != nil {
		// What follows another scheme, such as a script, is not for the journal.
		_, scheme := cleanURL(raw)
		b.config.Guard.Refuse("GET", scheme+":", err)
	}
	return url, err
}

func checkURL(raw string) (string, error) {
	url, scheme := cleanURL(raw)
	switch {
	case strings.EqualFold(url, "about:blank"):
		return "about:blank", nil
	case isWeb(scheme):
	case strings.HasPrefix(url, "/") && !strings.HasPrefix(url, "//"):
		return "", fault.New(fault.Invalid, "the URL is only a path; give the whole of it, beginning with https://")
	case scheme == "" || hostAndPort.MatchString(url) && (scheme == "localhost" || strings.Contains(scheme, ".")):
		url = "https://" + url
	default:
		return "", schemeDenial(scheme)
	}
	u, err := policies.ParseURL(url)
	switch {
	case err != nil:
		return "", fault.New(fault.Invalid, "%v", err)
	case u.HasUserinfo():
		return "", fault.New(fault.Invalid, "the URL holds a user name or a password; leave them out")
	}
	if _, fragment, found := strings.Cut(url, "#"); found {
		return u.String() + "#" + fragment, nil
	}
	return u.String(), nil
}
