// Package intl formats numbers, dates and lists, and compares text, as
// JavaScript's Intl does. It knows nothing of the JavaScript engine.
//
// The tables in cldr/ hold data of the Unicode Common Locale Data Repository,
// copyright Unicode, Inc., under the Unicode License v3
// (https://www.unicode.org/license.txt). generate.mjs writes them.
package intl

//go:generate node generate.mjs

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
)

const defaultLocale = "en-US"

//go:embed cldr/*.json.gz
var tables embed.FS

// loaded holds the tables read so far, by name.
var loaded sync.Map

// Locale is a language tag with the nearest table there is.
type Locale struct {
	tag      language.Tag
	name     string
	language string
	table    map[string]string
}

// longLanguage is a well-formed tag that names no language, as "default" is.
var longLanguage = regexp.MustCompile(`^[a-zA-Z]{5,8}$`)

// Canonical returns a tag in its standard spelling.
func Canonical(name string) (string, error) {
	tag, err := language.Parse(name)
	if _, unknown := errors.AsType[language.ValueError](err); unknown || longLanguage.MatchString(name) {
		return name, nil
	}
	if err != nil {
		return "", rangeError(`Incorrect locale information provided: %.40q is not a tag like "en-US"`, name)
	}
	return tag.String(), nil
}

// Supported reports whether there is a table for the tag's language.
func Supported(name string) bool { return tableFor(language.Make(name)) != nil }

// Resolve picks the first of the tags that is supported, or else en-US.
func Resolve(names []string) (*Locale, error) {
	for _, name := range names {
		name, err := Canonical(name)
		if err != nil {
			return nil, err
		}
		tag := language.Make(name)
		if table := tableFor(tag); table != nil {
			base, _ := tag.Base()
			return &Locale{tag: tag, name: name, language: base.String(), table: table}, nil
		}
	}
	return Resolve([]string{defaultLocale})
}

func tableFor(tag language.Tag) map[string]string {
	base, script, region := tag.Raw()
	if table := load(base.String() + "-" + region.String()); table != nil {
		return table
	}
	// Some parents and languages have no table of their own, but a close relative has.
	relatives := map[string]string{"en": defaultLocale, "en-001": "en-GB", "es-419": "es-MX", "zh-Hant": "zh-TW", "no": "nb"}
	tag, _ = language.Compose(base, script, region) // the parts of a tag always compose
	for ; !tag.IsRoot(); tag = tag.Parent() {
		name := tag.String()
		if relative, ok := relatives[name]; ok {
			name = relative
		}
		if table := load(name); table != nil {
			return table
		}
	}
	return nil
}

func load(name string) map[string]string {
	cached, _ := loaded.Load(name)
	if table, ok := cached.(map[string]string); ok {
		return table
	}
	file, err := tables.Open("cldr/" + name + ".json.gz")
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var table map[string]string
	if text, err := gzip.NewReader(file); err != nil || json.NewDecoder(text).Decode(&table) != nil {
		return nil
	}
	loaded.Store(name, table)
	return table
}

// Part is a piece of formatted text, as formatToParts gives it.
type Part struct{ Type, Value string }

// Join returns the text of the parts.
func Join(parts []Part) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Value)
	}
	return text.String()
}

// expand turns a pattern into parts, with number in place of {n}.
func expand(pattern string, number []Part) []Part {
	parts := make([]Part, 0, len(number)+4)
	for pattern != "" {
		literal, rest, found := strings.Cut(pattern, "{")
		if literal != "" {
			parts = append(parts, Part{"literal", literal})
		}
		var field string
		if field, pattern, _ = strings.Cut(rest, "}"); field == "n" {
			parts = append(parts, number...)
		} else if found {
			name, value, _ := strings.Cut(field, ":")
			parts = append(parts, Part{name, value})
		}
	}
	return parts
}

func (l *Locale) speaks(languages ...string) bool { return slices.Contains(languages, l.language) }
