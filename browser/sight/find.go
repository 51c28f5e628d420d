package sight

import (
	"context"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode/utf8"

	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

const (
	maxPattern = 1000
	// maxSteps bounds the compiled pattern, and with it the time that each character takes.
	maxSteps    = 2000
	maxMatches  = 50
	searchPiece = 1 << 16
	searchTime  = 10 * time.Second
	// maxUnit is how many nodes a row or item may have to be shown whole around a match.
	maxUnit = 30
)

var findLook = look{Elements: 150_000, Characters: 8_000_000, PerText: 4_000_000}

// Find returns the nodes of a tab's snapshot, left out parts included, that have
// a text in any letter case, or match a regular expression, which may be
// written /pattern/flags. Each comes with its ref and what it is within.
func (s *Sight) Find(ctx context.Context, tab *tabs.Tab, text, regex string) (string, error) {
	pattern, err := patternOf(text, regex)
	if err != nil {
		return "", err
	}
	root, err := s.capture(ctx, tab, "", findLook)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	search := &search{pattern: pattern, expired: ctx.Done()}
	found := search.prune(root)

	out := "# No matches."
	if found != nil {
		out = fmt.Sprintf("# Matches: %d.", search.matches)
		if search.matches > maxMatches {
			out += fmt.Sprintf(" The first %d are shown: narrow the search for others.", maxMatches)
		}
		w := layout{alike: findLook.Elements, text: 400}.write(found, s.ref)
		out += "\n" + view{lines: w.lines}.String()
	}
	if search.partial {
		out += "\n# Not all of the page was searched: it is too large, or a frame does not answer."
	}
	return out, nil
}

var slashed = regexp.MustCompile(`^/(?s:(.+))/([dgimsuvy]*)$`)

func patternOf(text, regex string) (*regexp.Regexp, error) {
	text = squeeze(text)
	if (text == "") == (regex == "") {
		return nil, fault.New(fault.Invalid, "give either text or regex")
	}
	if len(text)+len(regex) > maxPattern {
		return nil, fault.New(fault.Invalid, "the search is over %d bytes. Give a shorter one", maxPattern)
	}
	if text != "" {
		regex = "(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(text, "\ufffd"))
	} else if parts := slashed.FindStringSubmatch(regex); parts != nil {
		if regex = parts[1]; strings.Contains(parts[2], "i") {
			regex = "(?i)" + regex
		}
	}
	parsed, err := syntax.Parse(regex, syntax.Perl)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s. Look-around and back references are not supported", plain.Line(err.Error()))
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > maxSteps {
		return nil, fault.New(fault.Invalid, "the regex is too complex. Give one with fewer repetitions")
	}
	return regexp.Compile(regex)
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

type search struct {
	pattern *regexp.Regexp
	expired <-chan struct{}
	matches int
	partial bool
}

// index returns where the first match starts, or -1. A long text is searched
// in pieces that overlap, so that the search can be given up between them.
func (s *search) index(text string) int {
	for start := 0; start < len(text); start += searchPiece {
		select {
		case <-s.expired:
			s.partial = true
			return -1
		default:
		}
		if at := s.pattern.FindStringIndex(text[start:min(len(text), start+searchPiece+4*maxPattern)]); at != nil {
			return start + at[0]
		}
	}
	return -1
}

// prune returns a copy of a tree with only the matches and the way to them, or nil.
func (s *search) prune(n *node) *node {
	s.partial = s.partial || isPartial(n)
	room := s.matches < maxMatches
	kept := *n
	kept.Children = nil
	at := s.index(n.Text)
	matched := at >= 0 || s.index(n.Name) >= 0 || s.index(n.URL) >= 0 || s.index(n.Placeholder) >= 0
	if matched {
		s.matches++
	}
	if at >= 0 {
		n.Text, n.Cut = excerpt(n.Text, at), 0
		kept.Text, kept.Cut = n.Text, 0
	}
	for _, child := range n.Children {
		if found := s.prune(child); found != nil {
			kept.Children = append(kept.Children, found)
		}
	}
	switch {
	case !room || (!matched && len(kept.Children) == 0):
		return nil
	case (matched || isUnit(n)) && size(n) <= maxUnit:
		return n
	case !matched && n.Role == "generic" && !n.Control && len(kept.Children) == 1 && !kept.Children[0].isText():
		return kept.Children[0]
	}
	return &kept
}

func isPartial(n *node) bool { return n.Gap > 0 || n.Cut > 0 || n.note != "" }

// isUnit reports whether a match within a node is best shown with all the rest of it.
func isUnit(n *node) bool { return n.Role == "row" || n.Role == "listitem" || n.Role == "paragraph" }

// excerpt returns the part of a text around a place.
func excerpt(text string, at int) string {
	start := max(0, at-120)
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	if start == 0 {
		return clip(text, 360)
	}
	return "…" + clip(text[start:], 360)
}

func size(n *node) (count int) {
	visit(n, func(*node) { count++ })
	return count
}
