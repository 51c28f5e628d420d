package openapi

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const maxPath = 1024

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}/]*\}`) })

// route is an operation's path in the terms of a pattern.
type route struct {
	shown    string   // with its {names}
	segments []string // each is a name or *
	folded   []string // segments as any server may read them, and ending in ** if a placeholder takes slashes
	// wider is set if segments match more than the path does: it has a query, or
	// a placeholder that is only a part of a segment.
	wider bool
	// odd is set if no pattern can spell the path, so that it is never a read.
	odd bool
}

func newRoute(path string) (r route) {
	if i := strings.IndexAny(path, "?#"); i >= 0 {
		path, r.wider = strings.TrimSuffix(path[:i], "{"), true // {?a,b} is a query too
	}
	var shown []string
	rest := -1
	for part := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' }) {
		fixed := placeholder().ReplaceAllString(part, "")
		segment := part
		switch {
		case part == "." || part == "..":
			r.odd = true
			r.segments = r.segments[:max(len(r.segments)-len(part)+1, 0)]
			continue
		case !isPlain(fixed) || fixed == part && strings.Trim(part, ".") == "":
			segment, r.odd = "*", true
		case fixed != part:
			segment, r.wider = "*", r.wider || fixed != ""
		}
		if rest < 0 && takesSlashes(part) {
			rest = len(r.segments)
		}
		r.segments = append(r.segments, segment)
		shown = append(shown, placeholder().ReplaceAllStringFunc(part, func(name string) string { return "{" + toWord(name) + "}" }))
	}
	r.folded = slices.Clone(r.segments)
	if rest >= 0 {
		r.folded = append(r.folded[:min(rest, len(r.folded))], "**")
	}
	if strings.HasSuffix(path, "/") && len(r.segments) > 0 {
		r.segments, shown = append(r.segments, ""), append(shown, "")
	}
	r.shown = "/" + strings.Join(shown, "/")
	return r
}

// isPlain reports whether text means itself in a pattern, and to every server.
func isPlain(text string) bool {
	decoded, err := url.PathUnescape(text)
	return err == nil && !strings.Contains(text, " ") && !strings.ContainsAny(decoded, `*\{}%;/?#`) &&
		decoded == oneLine(decoded, maxPath) && (decoded == text || strings.Trim(decoded, ". ") != "")
}

// takesSlashes reports whether a part such as {+name} or {proxy+} may stand for several segments.
func takesSlashes(part string) bool {
	lower := strings.ToLower(part)
	return slices.ContainsFunc([]string{"{+", "+}", "*", `\`, "%2f"}, func(sign string) bool { return strings.Contains(lower, sign) })
}

// narrow is the path of a pattern that permits.
func (r route) narrow() string { return "/" + strings.Join(r.segments, "/") }

// broad is the path of a pattern that restricts.
func (r route) broad() string { return "/" + strings.Join(r.folded, "/") }

// meets reports whether some request fits both a read's route and a write's,
// and whether all that fit the read do.
func meets(read, write route) (some, all bool) {
	segments := read.segments
	if n := len(segments); n > 0 && segments[n-1] == "" {
		segments = segments[:n-1]
	}
	all = true
	for i, want := range write.folded {
		switch {
		case want == "**":
			return true, all
		case i == len(segments):
			return false, false
		case want == "*":
		case segments[i] == "*":
			all = false
		case !sameSegment(want, segments[i]):
			return false, false
		}
	}
	some = len(segments) == len(write.folded)
	return some, some && all
}

func sameSegment(a, b string) bool {
	if a == b {
		return true
	}
	a, _ = url.PathUnescape(a) // isPlain has tried both
	b, _ = url.PathUnescape(b)
	return strings.EqualFold(strings.TrimRight(a, "."), strings.TrimRight(b, "."))
}

func isWordRune(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

// isWord reports whether text is made of ASCII letters, digits, _, - and the characters in also.
func isWord(text, also string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return !isWordRune(c) && !strings.ContainsRune(also, c) })
}

func toWord(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !isWordRune(c) }), "_")
}
