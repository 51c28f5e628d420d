package sight

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

// Element is an element of a page.
type Element struct {
	Frame  *tabs.Frame
	Object runtime.RemoteObjectID // in Gatehouse's world
	Label  string                 // such as: button "Save"
	Secret bool                   // a field for a password or code
	Name   string                 // its name attribute
}

// document holds the refs of one document. The page numbers its elements, and
// a number gets its ref only when it is first shown, which keeps refs short.
type document struct {
	token  string
	frame  *tabs.Frame
	loaded int    // its tabs.Document.Number
	prefix string // such as f1; none for a main frame
	refs   map[int]string
}

// place is what a ref stands for.
type place struct {
	document *document
	number   int
}

var refPattern = regexp.MustCompile(`^(f\d+)?e\d+$`)

// document returns the refs of the document that gave a token, which was loaded under that number.
func (s *Sight) document(frame *tabs.Frame, loaded int, token string) *document {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[token]
	if d == nil {
		d = &document{token: token, frame: frame, refs: map[int]string{}}
		s.documents[token] = d
	}
	d.loaded = loaded
	return d
}

// ref returns an element's ref, which is made if it is new.
func (s *Sight) ref(at place) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := at.document
	if ref, ok := d.refs[at.number]; ok {
		return ref
	}
	number := len(d.refs) + 1
	if d.frame.Parent == nil {
		s.lastRef++
		number = s.lastRef
	} else if d.prefix == "" {
		s.lastFrame++
		d.prefix = fmt.Sprint("f", s.lastFrame)
	}
	ref := fmt.Sprint(d.prefix, "e", number)
	d.refs[at.number], s.places[ref] = ref, at
	return ref
}

// forgetGone drops all that is kept for documents and tabs that are no more.
func (s *Sight) forgetGone() {
	gone := func(frame *tabs.Frame, loaded int) bool {
		return s.tabs.Frame(frame.ID) != frame || frame.Document().Number != loaded
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for token, d := range s.documents {
		if gone(d.frame, d.loaded) {
			delete(s.documents, token)
			for _, ref := range d.refs {
				delete(s.places, ref)
			}
		}
	}
	maps.DeleteFunc(s.told, func(key toldKey, _ *told) bool { return gone(key.frame, key.loaded) })
	maps.DeleteFunc(s.seen, func(tab *tabs.Tab, _ view) bool { return tab.Closed() })
}

// Resolve returns the element that a ref stands for, or the only one in the
// tab's main frame that a CSS selector matches.
func (s *Sight) Resolve(ctx context.Context, tab *tabs.Tab, target string) (Element, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, pagePatience, errBusy)
	defer cancel()
	element, err := s.locate(ctx, tab, target)
	if err != nil {
		return Element{}, explain(ctx, err)
	}
	var is struct {
		Role, Name, Field string
		Secret            bool
	}
	if err := element.Frame.Call(ctx, &is, `(known, element) => sight().identify(known, element)`, s.known(), element.Object); err != nil {
		return Element{}, explain(ctx, err)
	}
	element.Label, element.Secret, element.Name = is.Role, is.Secret, is.Field
	if is.Name != "" {
		element.Label += " " + quote(clip(s.secrets.Mask(is.Name), 100))
	}
	return element, nil
}

// locate is Resolve without the description.
func (s *Sight) locate(ctx context.Context, tab *tabs.Tab, target string) (Element, error) {
	target = strings.TrimSpace(target)
	if ref := strings.TrimPrefix(strings.TrimPrefix(strings.Trim(target, "[]"), "aria-"), "ref="); refPattern.MatchString(ref) {
		return s.byRef(ctx, tab, ref)
	}
	return s.bySelector(ctx, tab.Main, target)
}

func (s *Sight) byRef(ctx context.Context, tab *tabs.Tab, ref string) (Element, error) {
	s.forgetGone()
	s.mu.Lock()
	at, ok := s.places[ref]
	s.mu.Unlock()
	stale := fault.New(fault.NotFound, "ref %s is not in the page any more, or never was. Take a new browser_snapshot", clip(ref, 40))
	if !ok {
		return Element{}, stale
	}
	frame := at.document.frame
	if frame.Tab != tab {
		return Element{}, fault.New(fault.NotFound, "ref %s is from another tab. Select that tab with browser_tabs, or take a new browser_snapshot", ref)
	}
	object, err := frame.Handle(ctx, `(token, number) => sight().byNumber(token, number)`, at.document.token, at.number)
	if (err == nil && object == "") || (errors.Is(err, chrome.ErrDetached) && frame != tab.Main) {
		return Element{}, stale
	}
	return Element{Frame: frame, Object: object}, err
}

const maxSelector = 2000

func (s *Sight) bySelector(ctx context.Context, frame *tabs.Frame, selector string) (Element, error) {
	const how = "Give a ref from browser_snapshot, such as e12, or a CSS selector that matches one element"
	if selector == "" || len(selector) > maxSelector {
		return Element{}, fault.New(fault.Invalid, "the target is empty, or over %d bytes. %s", maxSelector, how)
	}
	shown := plain.Line(clip(selector, 200))
	if err := s.refuseNearSecrets(ctx, frame, selector); err != nil {
		return Element{}, err
	}
	object, err := frame.Handle(ctx, `(selector) => { const found = sight().select(selector); return found?.length === 1 ? found[0] : undefined }`, selector)
	if err != nil || object != "" {
		return Element{Frame: frame, Object: object}, err
	}
	var count int
	if err := frame.Call(ctx, &count, `(selector) => sight().select(selector)?.length ?? -1`, selector); err != nil {
		return Element{}, err
	}
	switch {
	case count < 0:
		return Element{}, fault.New(fault.Invalid, "%s is neither a ref nor a CSS selector. %s", shown, how)
	case count > 1:
		return Element{}, fault.New(fault.Invalid, "%s matches %d elements. %s", shown, count, how)
	}
	return Element{}, fault.New(fault.NotFound, "nothing matches %s. %s", shown, how)
}

// partialMatch finds the operators that test a part of an attribute, also with a comment inside.
var partialMatch = regexp.MustCompile(`[~|^$*](=|/)`)

// refuseNearSecrets keeps a selector from spelling out a secret that the page has copied into an
// attribute, as React does with values. Whole values do for that too: a code's box has only ten.
func (s *Sight) refuseNearSecrets(ctx context.Context, frame *tabs.Frame, selector string) error {
	exposes, what := `(known, selector) => sight().comparesSecret(known, selector)`, "compare an attribute that holds a secret"
	if partialMatch.MatchString(selector) {
		exposes, what = `(known) => sight().holdsSecrets(known)`, "match part of an attribute while the browser holds a secret"
	} else if !strings.Contains(selector, "=") {
		return nil
	}
	var exposed bool
	if err := frame.Call(ctx, &exposed, exposes, s.known(), selector); err != nil || !exposed {
		return err
	}
	return fault.New(fault.Denied, "a selector may not %s. Give a ref from browser_snapshot", what)
}
