package intl

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/feature/plural"
)

// plural returns the category of a number as it is shown: "1.0" is not "1".
func (l *Locale) plural(ordinal bool, whole, fraction string) string {
	// The rules look only at the last digits.
	tail := func(digits string) int {
		number, _ := strconv.Atoi(digits[max(0, len(digits)-6):])
		if len(strings.TrimLeft(digits, "0")) > 6 {
			number += 1e6
		}
		return number
	}
	rules := plural.Cardinal
	if ordinal {
		rules = plural.Ordinal
	} else if fraction == "" && tail(whole) == 1e6 && l.speaks("fr", "es", "it", "pt") {
		return "many" // newer than the rules in x/text
	}
	trimmed := strings.TrimRight(fraction, "0")
	form := rules.MatchPlural(l.tag, tail(whole), len(fraction), len(trimmed), tail(fraction), tail(trimmed))
	return [...]string{plural.Other: "other", plural.Zero: "zero", plural.One: "one", plural.Two: "two", plural.Few: "few", plural.Many: "many"}[form]
}

func (l *Locale) inflect(key, form string) string {
	return cmp.Or(l.table[key+":"+form], l.table[key+":other"])
}

// PluralRules is Intl.PluralRules.
type PluralRules struct {
	settings
	digits  precision
	ordinal bool
}

// NewPluralRules checks the options.
func NewPluralRules(locale *Locale, options Options) (*PluralRules, error) {
	r := &PluralRules{settings: newSettings(locale, options)}
	kind := r.choice("type", "cardinal", "ordinal")
	r.ordinal, r.digits = kind == "ordinal", r.precision(0, 3, false)
	r.note("pluralCategories", strings.Split(r.table[kind], "|"))
	return r, r.err
}

// Select returns the category of a number, such as "one" or "few".
func (r *PluralRules) Select(number string) string {
	d := parseDecimal(number)
	if d.nan || d.infinite {
		return "other"
	}
	whole, fraction := r.digits.write(r.digits.round(d))
	return r.plural(r.ordinal, whole, fraction)
}

// RelativeTimeFormat is Intl.RelativeTimeFormat.
type RelativeTimeFormat struct {
	settings
	number *NumberFormat
	style  string
	auto   bool
}

// NewRelativeTimeFormat checks the options.
func NewRelativeTimeFormat(locale *Locale, options Options) (*RelativeTimeFormat, error) {
	f := &RelativeTimeFormat{settings: newSettings(locale, options)}
	f.number, f.err = NewNumberFormat(locale, nil)
	f.style = f.choice("style", "long", "short", "narrow")
	f.auto = f.choice("numeric", "always", "auto") == "auto"
	f.note("numberingSystem", "latn")
	return f, f.err
}

// Parts formats a number of units from now, such as -1 "day".
func (f *RelativeTimeFormat) Parts(value float64, unit string) ([]Part, error) {
	key := "relative:" + f.style + ":" + strings.TrimSuffix(unit, "s")
	if f.table[key+":past:other"] == "" {
		return nil, rangeError("Invalid unit argument %.40q: use year, quarter, month, week, day, hour, minute or second", unit)
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, rangeError("Invalid argument %v: it must be a finite number", value)
	}
	if word := f.table[key+":"+strconv.Itoa(int(value))]; f.auto && word != "" && value == math.Trunc(value) {
		return []Part{{"literal", word}}, nil
	}
	if math.Signbit(value) {
		key += ":past"
	} else {
		key += ":future"
	}
	number := strconv.FormatFloat(math.Abs(value), 'g', -1, 64)
	whole, fraction := f.number.digits.write(f.number.digits.round(parseDecimal(number)))
	return expand(f.inflect(key, f.plural(false, whole, fraction)), f.number.Parts(number)), nil
}

// ListFormat is Intl.ListFormat.
type ListFormat struct {
	settings
	pair, first, middle, last string
}

// NewListFormat checks the options.
func NewListFormat(locale *Locale, options Options) (*ListFormat, error) {
	f := &ListFormat{settings: newSettings(locale, options)}
	key := "list:" + f.choice("type", "conjunction", "disjunction", "unit") + ":" + f.choice("style", "long", "short", "narrow")
	between := strings.Split(f.table[key], "|")
	f.pair, f.first, f.middle, f.last = between[0], between[1], between[2], between[3]
	return f, f.err
}

// Parts joins the items.
func (f *ListFormat) Parts(items []string) []Part {
	var parts []Part
	for i, item := range items {
		separator := f.middle
		switch {
		case i == 0:
			separator = ""
		case len(items) == 2:
			separator = f.pair
		case i == 1:
			separator = f.first
		case i == len(items)-1:
			separator = f.last
		}
		if f.speaks("es") {
			separator = spanishSeparator(separator, strings.ToLower(item))
		}
		if separator != "" {
			parts = append(parts, Part{"literal", separator})
		}
		parts = append(parts, Part{"element", item})
	}
	return parts
}

// spanishSeparator changes "y" and "o" before a word that starts with their sound.
func spanishSeparator(separator, next string) string {
	starts := func(prefix string) bool { return strings.HasPrefix(next, prefix) }
	switch {
	case separator == " y " && (starts("i") || starts("hi") && !starts("hia") && !starts("hie")):
		return " e "
	case separator == " o " && (starts("o") || starts("ho") || starts("8") || next == "11" || starts("11 ")):
		return " u "
	}
	return separator
}
