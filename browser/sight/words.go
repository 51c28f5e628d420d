package sight

import (
	"fmt"
	"regexp"
	"strings"

	"gatehouse/internal/plain"
)

// wording is what a node's own lines say. It is kept, since a tree is laid out many times to find what fits.
type wording struct {
	limit      int    // bytes of one text
	text       string // of an element, its line up to the ref
	cut        bool
	properties []string
	cost       int // how many bytes of the page's text the lines have
}

func (n *node) worded(limit int) *wording {
	if n.wording != nil && n.wording.limit == limit {
		return n.wording
	}
	w := &wording{limit: limit, cost: len(escape(n.Name + n.URL + n.Placeholder + clip(n.Text, limit)))}
	if len(n.Children) == 1 && n.Children[0].isText() {
		w.cost += n.Children[0].worded(limit).cost
	}
	switch {
	case !n.isText() && n.Name == "":
		w.text = n.Role + n.States
	case !n.isText():
		w.text = n.Role + " " + quote(clip(n.Name, min(limit, 600))) + n.States
	case n.Cut == 0 && len(n.Text) <= limit:
		w.text = scalar(n.Text)
	default:
		w.text, w.cut = quote(clip(n.Text, limit))+fmt.Sprintf(" # about %d more characters", n.Cut+max(0, len(n.Text)-limit)), true
	}
	if n.URL != "" {
		w.properties = append(w.properties, "/url: "+scalar(clip(n.URL, min(max(limit, 200), 1000))))
	}
	if n.Placeholder != "" {
		w.properties = append(w.properties, "/placeholder: "+scalar(clip(n.Placeholder, 200)))
	}
	n.wording = w
	return w
}

// clip shortens a text to about limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return plain.Prefix(text, limit) + "…"
}

// refLike is text that a program which searches a snapshot would take for a ref.
var refLike = regexp.MustCompile(`(?i)\bref=((f\d+)?e\d)`)

// escape makes a page's text one line, in which all is visible and nothing reads as a ref or a fence.
func escape(text string) string {
	text = strings.ReplaceAll(plain.Line(text), "```", "`\\u0060`")
	if strings.Contains(text, "=") {
		return refLike.ReplaceAllStringFunc(text, func(ref string) string { return strings.Replace(ref, "=", `\u003d`, 1) })
	}
	return text
}

var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(text string) string { return `"` + escape(quoted.Replace(text)) + `"` }

// notPlain is what YAML would not read as the same string without quotes.
var notPlain = regexp.MustCompile(`^$|^[-\s&*\],?!>|@"'#%\[]|:(\s|$)|\s#|\s$|[{}` + "`" + `]|^(?i:y|n|yes|no|true|false|on|off|null|~)$|^[+.]?\d[\d.]*([eE][-+]?\d+)?$`)

// scalar words a value, in quotes only if it needs them.
func scalar(text string) string {
	if escape(text) != text || notPlain.MatchString(text) {
		return quote(text)
	}
	return text
}
