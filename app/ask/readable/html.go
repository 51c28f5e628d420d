package readable

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

var (
	blockTags      = strings.Fields("p div br tr li h1 h2 h3 h4 h5 h6 table blockquote hr pre")
	linkAttributes = strings.Fields("href src srcset action formaction background poster data")
)

// htmlText gives all of a page's text, whether or not its styles hide it, with
// each address before the words that link to it.
func htmlText(source string) string {
	var out strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(source))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		switch {
		case token.Type == html.TextToken:
			out.WriteString(strings.ReplaceAll(token.Data, "\n", " "))
		case slices.Contains(blockTags, token.Data):
			out.WriteByte('\n')
		case token.Data == "td" || token.Data == "th":
			out.WriteByte(' ')
		}
		for _, attribute := range token.Attr {
			if slices.Contains(linkAttributes, attribute.Key) {
				verb := " [loads "
				if attribute.Key == "href" {
					verb = " [link to "
				}
				out.WriteString(verb + asciiLink(attribute.Val) + "] ")
			}
		}
	}
	var lines []string
	for line := range strings.Lines(out.String()) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// asciiLink spells out each letter that could imitate another.
func asciiLink(address string) string {
	return strings.Trim(strconv.QuoteToASCII(address), `"`)
}
