package ask

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// View is a question in the words that every approver shows. All of its text
// is safe to draw as it is, though a Section may be of any length.
type View struct {
	Title string
	// Facts are short, one line each.
	Facts []Fact
	// Sections hold what an agent or a file wrote, and must be marked as such.
	Sections []Section
	// Yes is the label of the button that allows.
	Yes    string
	Scopes []ScopeOption // once comes first
	// CanStop is set if there is a task to stop.
	CanStop bool
}

// Fact is one labelled line.
type Fact struct {
	Label, Value string
}

// Section is a labelled block of outside text.
type Section struct {
	Label, Text string
}

// ScopeOption is one way to say yes, and what it would allow.
type ScopeOption struct {
	Scope          guard.Scope
	Label, Meaning string
}

// Describe words a question.
func Describe(q guard.Question) View {
	v := View{Title: plain.Line(q.Summary) + "?", Yes: "Allow", CanStop: q.Task != "" && q.Kind != guard.KindResume}
	if q.Client != "" {
		v.fact("Asked by", asker(q))
	}
	for _, request := range q.Requests {
		v.describeRequest(request)
	}
	if len(q.Requests) == 1 {
		v.Title = requestTitle(q.Requests[0])
	}
	v.fact("Why", capitalize(q.Reason))
	v.fact("Rule", q.Rule)
	switch q.Kind {
	case guard.KindLimit:
		v.Yes = "Go on"
	case guard.KindResume:
		v.Yes = "Resume"
	case guard.KindPolicy:
		v.Yes = "Apply"
	}
	v.section("What changes", q.Detail)
	for _, scope := range q.Scopes {
		v.Scopes = append(v.Scopes, scopeOption(scope, q))
	}
	return v
}

// asker names the client. It chose its own name, hence the quotation marks.
func asker(q guard.Question) string {
	text := "“" + q.Client + "”"
	if q.Task != "" {
		text += ", task " + q.Task
	}
	if q.Workspace != "" {
		text += ", policy " + q.Workspace
	}
	return text
}

func requestTitle(r guard.ShownRequest) string {
	place := r.Account
	if place == "" {
		place, _, _ = splitURL(r.URL)
		_, place, _ = strings.Cut(place, "://")
	}
	place = plain.Line(place)
	if r.Write {
		return "Send a change to " + place + "?"
	}
	return "Read from " + place + "?"
}

func (v *View) describeRequest(r guard.ShownRequest) {
	origin, path, query := splitURL(r.URL)
	if r.Account != "" {
		v.fact("Account", r.Account+" (its credential goes with the request)")
	}
	v.fact("To", origin)
	lines := []string{r.Method + " " + path}
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" {
			lines = append(lines, "  ? "+readablePair(pair))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		lines = append(lines, plain.Line(name+": "+r.Headers[name]))
	}
	v.section("Request", strings.Join(lines, "\n"))

	size := policies.Size(r.BodySize).About()
	if r.BodyBinary {
		v.fact("Content", fmt.Sprintf("%s that cannot be shown as text; SHA-256 %s", size, r.BodySHA256))
	} else {
		v.section("Content, "+size, layOut(r.Body))
	}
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

func scopeOption(scope guard.Scope, q guard.Question) ScopeOption {
	rule := plain.Line(q.Grant) + ", with any content"
	switch scope {
	case guard.ForTask:
		return ScopeOption{scope, "For this task", "Allows " + rule + ", until this task ends."}
	case guard.Always:
		return ScopeOption{scope, "Always", "Adds to the policy: " + rule + "."}
	default:
		return ScopeOption{guard.Once, "Once", "Allows exactly this, one time."}
	}
}

func (v *View) fact(label, value string) {
	if value != "" {
		v.Facts = append(v.Facts, Fact{label, plain.Line(plain.Clip(value, 400))})
	}
}

func (v *View) section(label, text string) {
	if text != "" {
		v.Sections = append(v.Sections, Section{label, plain.Text(text)})
	}
}

func capitalize(s string) string {
	if s == "" {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}
