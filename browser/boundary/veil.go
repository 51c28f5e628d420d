package boundary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gatehouse/browser/secrets"
	"gatehouse/sandbox/guard"
)

const (
	masked = "[masked]"
	// maxShown bounds a question's fields. The body beside them is whole.
	maxShown = 200
)

var (
	wordStart  = regexp.MustCompile(`([a-z])([A-Z])`)
	secretName = regexp.MustCompile(`(?i)pass(word|wd|phrase|code)|(^|[^a-z])(pass|pwd|pw|pin|t?otp|2fa|mfa|cv[vc])([^a-z]|$)`)
)

// veil hides passwords in what a question shows. One that the agent typed is
// hidden only in its own field, or the agent could hide any text by typing it first.
type veil struct {
	set    *secrets.Set
	theirs []string
	typed  []secrets.Typed
}

func newVeil(set *secrets.Set) veil { return veil{set, set.Theirs(), set.Typed()} }

func (v veil) hides(f field) bool {
	return f.value != "" && !f.file && (slices.Contains(v.theirs, f.value) ||
		slices.Contains(v.typed, secrets.Typed{Field: f.key, Value: f.value}) ||
		secretName.MatchString(wordStart.ReplaceAllString(f.key, "$1 $2")))
}

// holds reports whether text has a known password anywhere in it.
func (v veil) holds(text string) bool {
	return v.set.Mask(text) != text ||
		slices.ContainsFunc(v.theirs, func(secret string) bool { return strings.Contains(text, secret) }) ||
		slices.ContainsFunc(v.typed, func(typed secrets.Typed) bool { return strings.Contains(text, typed.Value) })
}

// cover returns text with the values of its hidden fields masked.
func (v veil) cover(text string, fields []field) string {
	var out strings.Builder
	at := 0
	for _, f := range fields {
		if v.hides(f) {
			out.WriteString(text[at:f.start] + masked)
			at = f.end
		}
	}
	return v.set.Mask(out.String() + text[at:])
}

func (v veil) coverURL(url string) string {
	url, _, _ = strings.Cut(url, "#")
	address, query, found := strings.Cut(url, "?")
	if !found {
		return v.set.Mask(url)
	}
	return v.set.Mask(address) + "?" + v.cover(query, pairFields(query, "&"))
}

// show fills in what a question would show of a request. It returns the fields of its query and its body.
func (v veil) show(request *guard.Request, from string) []field {
	page, body := request.Page, string(request.Body)
	inQuery, inBody := pairFields(request.URL.Query(), "&"), bodyFields(request.Header.Get("Content-Type"), body)
	page.Shown = guard.ShownPage{From: v.coverURL(from), URL: v.coverURL(request.URL.String()), Body: v.cover(body, inBody), Headers: map[string]string{}}
	page.Secret = body != "" && v.holds(body) || slices.ContainsFunc(inBody, func(f field) bool { return v.hides(f) || v.holds(f.value) })

	listed := inBody
	if body == "" {
		listed = inQuery
	}
	for _, f := range listed[:min(len(listed), maxShown)] {
		if v.hides(f) {
			f.value = masked
		}
		page.Shown.Fields = append(page.Shown.Fields, guard.Field{Name: v.set.Mask(f.name), Value: v.set.Mask(f.value)})
	}
	if len(listed) > maxShown {
		page.Shown.Fields = append(page.Shown.Fields, guard.Field{Name: "…", Value: fmt.Sprintf("only the first %d fields are listed", maxShown)})
	}
	for name, values := range request.Header {
		switch value := strings.Join(values, ", "); {
		case name == "Referer":
			page.Shown.Headers[name] = v.coverURL(value)
		case name == "Authorization" || v.hides(field{key: name, value: value}):
			page.Shown.Headers[name] = masked
		case !strings.HasPrefix(name, "Sec-"): // those are Chrome's own
			page.Shown.Headers[name] = v.set.Mask(value)
		}
	}
	return append(inQuery, inBody...)
}
