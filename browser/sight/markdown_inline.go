package sight

import (
	"fmt"
	"strings"

	"gatehouse/internal/plain"
)

func (p *prose) inlines(nodes []*node) string {
	var out strings.Builder
	for _, n := range nodes {
		out.WriteString(p.inline(n))
	}
	return out.String()
}

var (
	marks     = strings.NewReplacer(`\`, `\\`, "*", `\*`, "`", "\\`", "[", `\[`, "]", `\]`, "|", `\|`, "<secret>", "<secret>", "<", `\<`)
	urlMarks  = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "|", "%7C", "<", "%3C", "[", "%5B", "]", "%5D")
	emphasise = map[string]string{"b": "**", "strong": "**", "i": "*", "em": "*"}
)

func (p *prose) words(text string, cut int) string {
	return plain.Text(marks.Replace(p.text(text, cut)))
}

// text takes a text out of the room that is left. One may overrun it a little, to end where it ends.
func (p *prose) text(text string, cut int) string {
	kept := plain.Prefix(text, max(0, p.room+min(p.room+2000, 2000)))
	p.room -= len(kept)
	if cut += len(text) - len(kept); cut > 0 && kept != "" {
		return fmt.Sprintf("%s… (about %d more characters: search them with browser_find)", kept, cut)
	}
	return kept
}

func (p *prose) inline(n *node) string {
	if !p.take(n) {
		return ""
	}
	switch n.Role {
	case "":
		return p.words(n.Text+n.note, n.Cut)
	case "img":
		return wrap("(image: ", p.words(n.Name, 0), ")")
	case "checkbox", "radio", "switch":
		if strings.Contains(n.States, "[checked]") {
			return " [x] " + p.inlines(n.Children)
		}
		return " [ ] " + p.inlines(n.Children)
	case "option":
		if n.Tag == "option" && !strings.Contains(n.States, "[selected]") {
			return ""
		}
	}
	text := p.inlines(n.Children)
	if strings.TrimSpace(text) == "" && (n.Role == "link" || n.Role == "button") && p.rest == nil {
		text = p.words(n.Name, 0)
	}
	return p.marked(n, text)
}

// marked puts an element's marks around its text.
func (p *prose) marked(n *node, text string) string {
	switch {
	case n.Role == "link" && n.URL != "" && !strings.HasPrefix(n.URL, "javascript:"):
		url := urlMarks.Replace(plain.Line(clip(n.URL, 1000)))
		p.room -= len(url)
		return wrap("[", text, "]("+url+")")
	case n.Tag == "code" || n.Tag == "kbd":
		return asCode(text)
	case emphasise[n.Tag] != "":
		return wrap(emphasise[n.Tag], text, emphasise[n.Tag])
	case n.Block || n.Control:
		return " " + text + " "
	}
	return text
}

var unmarks = strings.NewReplacer(`\\`, `\`, `\*`, "*", `\[`, "[", `\]`, "]", `\<`, "<")

// asCode drops the escapes that code does not need, unless the text could end the span.
func asCode(text string) string {
	if strings.Contains(text, "`") {
		return text
	}
	return wrap("`", unmarks.Replace(text), "`")
}

// wrap puts marks around a text, and leaves the space at its ends outside them.
func wrap(before, text, after string) string {
	inner := squeeze(text)
	if inner == "" {
		return text
	}
	if strings.HasPrefix(text, " ") {
		before = " " + before
	}
	if strings.HasSuffix(text, " ") {
		after += " "
	}
	return before + inner + after
}
