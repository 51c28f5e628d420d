package boundary

import (
	"crypto/sha256"
	"net/http"
	"regexp"

	"github.com/chromedp/cdproto/network"

	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// maxKnownLoads bounds the loads that are remembered. One that is not is merely checked.
const maxKnownLoads = 20_000

// plainAddress has no room for markup or another address: no query, no fragment, and only words in its path.
var plainAddress = regexp.MustCompile(`^(about:blank|https?://[\w.:\[\]-]+(/[\w.~-]+)*/?)$`)

// summons tells which loads the agent's text may have called up. A page that shows such text
// as Markdown or HTML fetches the addresses in it, and those can hold what the agent has read.
// The boundary's lock guards it.
type summons struct {
	// given are the sites that got text from an agent that had read private data.
	given map[string]bool
	// known are the loads that were made before any did.
	known map[[sha256.Size]byte]bool
}

// NoteText records that the agent is about to give a frame text of its own.
func (b *Boundary) NoteText(frame *tabs.Frame) { b.noteText(siteOf(originOf(frame))) }

// NoteAddress is NoteText for an address that is about to be opened.
func (b *Boundary) NoteAddress(address string) {
	if !plainAddress.MatchString(address) {
		b.noteText(siteOf(address))
	}
}

func (b *Boundary) noteText(site string) {
	if len(b.config.Guard.Marks.List()) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.summons.given[site] = true
}

// isSummoned reports whether a request could be for an address in the agent's text. Sites hand
// text on, by redirects and messages, so every page counts once one has had any.
func (b *Boundary) isSummoned(resource network.ResourceType, from sender, request *guard.Request) bool {
	if !textCanSummon(resource, from, request) {
		return false
	}
	// A page's address, which may hold the text, can travel as the referrer.
	load := sha256.Sum256([]byte(request.URL.String() + "\n" + request.Header.Get("Referer")))
	b.mu.Lock()
	defer b.mu.Unlock()
	s := &b.summons
	if len(s.given) == 0 {
		if len(s.known) < maxKnownLoads {
			s.known[load] = true
		}
		return false
	}
	// A frame is given more than its request shows: a fragment, and a name.
	return !s.known[load] || resource == network.ResourceTypeDocument
}

// mayShowText reports whether the sender is of, or within, a site that was given text. The caller holds the lock.
func (s *summons) mayShowText(from sender) bool {
	for frame := from.frame; frame != nil; frame = frame.Parent {
		if s.given[siteOf(originOf(frame))] {
			return true
		}
	}
	return from.origin == "" || s.given[""] || s.given[siteOf(from.origin)]
}

// textCanSummon is true of a read from another site, but for scripts and CAPTCHAs: pages
// stop working without those, and a site that lets text add a script is beyond protection.
func textCanSummon(resource network.ResourceType, from sender, request *guard.Request) bool {
	facts := request.Page.Facts
	method := request.Method
	if facts.Announces != "" {
		method = facts.Announces
	}
	reads := method == http.MethodGet || method == http.MethodHead
	if !reads || request.Page.MovesTab || resource == network.ResourceTypeScript || policies.IsCaptcha(request.URL) {
		return false
	}
	// A frame's next document may be chosen by a page around it.
	site := request.URL.Site()
	return siteOf(from.origin) != site || resource == network.ResourceTypeDocument && from.framedByAnother(site)
}
