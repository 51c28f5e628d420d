package ask

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

func (v *View) describeRequests(requests []guard.ShownRequest) {
	for i, request := range requests {
		number := ""
		if len(requests) > 1 {
			number = fmt.Sprintf(" %d of %d", i+1, len(requests))
		}
		v.describeRequest(request, number)
	}
	if len(requests) > 0 {
		v.Title = requestsTitle(requests)
	}
}

func requestsTitle(requests []guard.ShownRequest) string {
	var places []string
	writes := 0
	for _, r := range requests {
		origin, _, _ := splitURL(r.URL)
		_, host, _ := strings.Cut(origin, "://")
		if place := plain.Line(cmp.Or(r.Account, host)); !slices.Contains(places, place) {
			places = append(places, place)
		}
		if r.Write {
			writes++
		}
	}
	where := strings.Join(places, " and ")
	if len(places) > 2 {
		where = fmt.Sprintf("%d places", len(places))
	}
	switch n := len(requests); {
	case n > 1 && writes == n:
		return fmt.Sprintf("Send %d changes to %s?", n, where)
	case n > 1:
		return fmt.Sprintf("Send %d requests to %s?", n, where)
	case writes == 1:
		return "Send a change to " + where + "?"
	}
	return "Read from " + where + "?"
}

func (v *View) describeRequest(r guard.ShownRequest, number string) {
	origin, path, query := splitURL(r.URL)
	source := byAgent
	if r.Account != "" {
		v.fact("Account", r.Account+" (its credential goes with the request)")
	}
	v.fact("To", origin)
	if r.Page != "" {
		source = "as the page sends it"
		v.fact("Page", r.Page)
	}
	if number != "" {
		path = origin + path
	}
	lines := []string{r.Method + " " + path}
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" {
			lines = append(lines, "  ? "+readablePair(pair))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		lines = append(lines, plain.Line(name+": "+r.Headers[name]))
	}
	v.section("Request"+number, source, strings.Join(lines, "\n"))
	v.section("Form"+number, source, listFields(r.Fields))

	size := policies.Size(r.BodySize).About()
	switch {
	case r.BodyBinary:
		v.fact("Content", fmt.Sprintf("%s that cannot be shown as text; SHA-256 %s", size, r.BodySHA256))
	case !isOnlyFields(r):
		v.section("Content"+number+", "+size, source, layOut(r.Body))
	}
}

// listFields gives each field one line, so that no name or value can pass for another field.
func listFields(fields []guard.Field) string {
	lines := make([]string, len(fields))
	for i, field := range fields {
		name := field.Name
		if name == "" || strings.ContainsAny(name, `:"`) {
			name = strconv.Quote(name)
		}
		lines[i] = plain.Line(name + ": " + field.Value)
	}
	return strings.Join(lines, "\n")
}

// isOnlyFields reports whether the body says nothing that its fields do not.
func isOnlyFields(r guard.ShownRequest) bool {
	return len(r.Fields) == strings.Count(r.Body, "&")+1 && strings.HasPrefix(r.Headers["Content-Type"], "application/x-www-form-urlencoded")
}

// splitURL takes apart a URL that is in the form in which it is sent.
func splitURL(address string) (origin, path, query string) {
	address, query, _ = strings.Cut(address, "?")
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	return scheme + "://" + host, "/" + path, query
}

// readablePair decodes one name and value of a query, for a person to read.
func readablePair(pair string) string {
	if decoded, err := url.QueryUnescape(pair); err == nil {
		pair = decoded
	}
	return plain.Line(pair)
}

// layOut indents JSON. Only white space changes, so duplicate keys and long
// numbers stay as they will be sent.
func layOut(body string) string {
	// Indentation grows with the square of the depth, so depth is bounded too.
	const maxSize, maxDepth = 1 << 20, 32
	if len(body) > maxSize || nesting(body) > maxDepth {
		return body
	}
	var out bytes.Buffer
	if json.Indent(&out, []byte(body), "", "  ") != nil {
		return body
	}
	return out.String()
}

// nesting returns how deep a JSON text goes.
func nesting(text string) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '[' || c == '{'):
			depth++
			deepest = max(deepest, depth)
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return deepest
}
