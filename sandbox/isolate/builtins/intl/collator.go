package intl

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// Collator is Intl.Collator. It is not safe for concurrent use.
type Collator struct {
	settings
	order                                  *collate.Collator
	numeric, upperFirst, ignorePunctuation bool
	caseOnly                               bool
}

// NewCollator checks the options.
func NewCollator(locale *Locale, options Options) (*Collator, error) {
	c := &Collator{settings: newSettings(locale, options)}
	c.choice("usage", "sort", "search")
	sensitivity := c.choice("sensitivity", "variant", "base", "accent", "case")
	c.caseOnly = sensitivity == "case"
	c.ignorePunctuation = c.flag("ignorePunctuation")
	c.numeric = c.flag("numeric") || !c.has("numeric") && strings.Contains(locale.name, "-u-kn")
	c.note("ignorePunctuation", c.ignorePunctuation)
	c.note("collation", "default")
	c.note("numeric", c.numeric)
	c.upperFirst = c.choice("caseFirst", "false", "upper", "lower") == "upper" || !c.has("caseFirst") && c.speaks("da")
	alphabet := locale.language
	if c.speaks("nb", "no") {
		alphabet = "nn" // the only Norwegian that x/text sorts
	}
	level := map[string]string{"base": "level1", "case": "level1", "accent": "level2", "variant": "level3"}[sensitivity]
	c.order = collate.New(language.Make(alphabet), collate.OptionsFromTag(language.Make("und-u-ks-"+level)))
	return c, c.err
}

// Compare returns -1, 0 or 1.
func (c *Collator) Compare(a, b string) int {
	a, b = c.prepare(a), c.prepare(b)
	order := c.order.CompareString(a, b)
	if order == 0 && c.caseOnly {
		return strings.Compare(casePattern(a), casePattern(b))
	}
	return order
}

// prepare rewrites the text for the options that x/text lacks or gets wrong.
func (c *Collator) prepare(text string) string {
	text = norm.NFC.String(text)
	if c.numeric {
		text = prefixLengths(text)
	}
	if !c.upperFirst && !c.ignorePunctuation {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case c.ignorePunctuation && (unicode.IsPunct(r) || unicode.IsSpace(r)):
			return -1
		case c.upperFirst && unicode.IsUpper(r):
			return unicode.ToLower(r)
		case c.upperFirst:
			return unicode.ToUpper(r)
		}
		return r
	}, text)
}

// prefixLengths puts its length before each number, so that digits sort by value.
func prefixLengths(text string) string {
	const digits = "0123456789"
	var out []byte
	for {
		start := strings.IndexAny(text, digits)
		if start < 0 {
			return string(out) + text
		}
		rest := strings.TrimLeft(text[start:], digits)
		number := strings.TrimLeft(text[start:len(text)-len(rest)], "0")
		out = fmt.Appendf(out, "%s%03d%s", text[:start], len(number), number)
		text = rest
	}
}

func casePattern(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return '1'
		}
		return '0'
	}, text)
}

// Upper is toLocaleUpperCase.
func (l *Locale) Upper(text string) string { return cases.Upper(l.tag).String(text) }

// Lower is toLocaleLowerCase.
func (l *Locale) Lower(text string) string { return cases.Lower(l.tag).String(text) }
