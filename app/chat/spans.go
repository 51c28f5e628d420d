package chat

import (
	"net/url"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/idna"

	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

// Span is a run of text in one style.
type Span struct {
	Text               string
	Bold, Italic, Mono bool
	// Link is the address that the model gave the text, unchecked.
	Link string
}

func (p *parser) spans(parent ast.Node, style Span) (spans []Span) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		for _, span := range p.inline(node, style) {
			if last := len(spans) - 1; last >= 0 && len(spans[last].Text) < maxBlock && spans[last].with("") == span.with("") {
				spans[last].Text += span.Text
			} else {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

func (s Span) with(text string) Span {
	s.Text = plain.Text(text)
	return s
}

func (p *parser) inline(node ast.Node, style Span) []Span {
	switch node := node.(type) {
	case *ast.Text:
		words := string(node.Segment.Value(p.source))
		if !node.IsRaw() {
			words = unescape([]byte(words))
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			words += "\n"
		}
		return []Span{style.with(words)}
	case *ast.RawHTML:
		return []Span{style.with(string(node.Segments.Value(p.source)))}
	case *ast.Image:
		image := style.with(say.Text("[Image, not loaded: %s (%s)]", textOf(p.spans(node, Span{})), unescape(node.Destination)))
		return append([]Span{image}, titled(style, node.Title)...)
	case *ast.AutoLink:
		style.Link = string(node.URL(p.source))
		return []Span{style.with(string(node.Label(p.source)))}
	case *ast.Link:
		linked := style
		linked.Link = unescape(node.Destination)
		spans := p.spans(node, linked)
		if strings.TrimSpace(textOf(spans)) == "" {
			spans = []Span{linked.with(linked.Link)}
		}
		return append(spans, titled(style, node.Title)...)
	case *ast.CodeSpan:
		style.Mono = true
	case *ast.Emphasis:
		style.Bold, style.Italic = style.Bold || node.Level > 1, style.Italic || node.Level == 1
	}
	return p.spans(node, style)
}

// titled shows what a browser would keep for a tooltip.
func titled(style Span, title []byte) []Span {
	if len(title) == 0 {
		return nil
	}
	return []Span{style.with(" (" + unescape(title) + ")")}
}

func unescape(source []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(source))))
}

func textOf(spans []Span) string {
	var all strings.Builder
	for _, span := range spans {
		all.WriteString(span.Text)
	}
	return all.String()
}

// maxLink is the longest address that a person can be expected to look over.
const maxLink = 2000

// Openable returns a link as a browser would be given it, with its host in ASCII so that
// it cannot pass for another. It is nil for all but a plain web address.
func Openable(link string) *url.URL {
	address, err := url.Parse(link)
	if err != nil || len(link) > maxLink || address.Scheme != "https" && address.Scheme != "http" || address.User != nil || address.Hostname() == "" {
		return nil
	}
	host, err := idna.Lookup.ToASCII(address.Hostname())
	if err != nil || host == "" { // with no host left, a browser would take one from the path
		return nil
	}
	if port := address.Port(); port != "" {
		host += ":" + port
	}
	address.Host = host
	return address
}
