package intl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NumberFormat is Intl.NumberFormat.
type NumberFormat struct {
	settings
	digits                precision
	style                 string
	pattern               string // the key of the pattern that places the sign
	words                 string // the key of the unit's or the currency's name, if any
	symbol                string
	notation, compact     string
	grouping, signDisplay string
}

// NewNumberFormat checks the options.
func NewNumberFormat(locale *Locale, options Options) (*NumberFormat, error) {
	f := &NumberFormat{settings: newSettings(locale, options), pattern: "decimal"}
	f.note("numberingSystem", "latn")
	minFraction, maxFraction := 0, 3
	switch f.style = f.choice("style", "decimal", "percent", "currency", "unit"); f.style {
	case "percent":
		f.pattern, maxFraction = "percent", 0
	case "currency":
		minFraction = f.readCurrency()
		maxFraction = minFraction
	case "unit":
		f.readUnit()
	}
	f.notation = f.choice("notation", "standard", "compact", "scientific", "engineering")
	f.digits = f.precision(minFraction, maxFraction, f.notation == "compact")
	f.grouping = "auto"
	if f.notation == "compact" {
		f.compact, f.grouping = f.choice("compactDisplay", "short", "long"), "min2"
		if f.symbol != "" {
			f.compact = "short"
		}
	}
	switch {
	case options["useGrouping"] == "true":
		f.grouping = "always"
	case f.has("useGrouping") && !f.flag("useGrouping"):
		f.grouping = ""
		f.note("useGrouping", false)
	default:
		f.grouping = f.pick("useGrouping", f.grouping, "auto", "always", "min2")
	}
	if f.grouping != "" {
		f.note("useGrouping", f.grouping)
	}
	f.signDisplay = f.choice("signDisplay", "auto", "always", "never", "exceptZero", "negative")
	return f, f.err
}

// readCurrency returns the currency's number of fraction digits.
func (f *NumberFormat) readCurrency() int {
	code := strings.ToUpper(f.options["currency"])
	if !f.has("currency") {
		f.fail(typeError("Currency code is required with currency style."))
	} else if len(code) != 3 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		f.fail(rangeError(`Invalid currency code %.20q: it has three letters, like "USD"`, code))
	}
	f.note("currency", code)
	display := f.choice("currencyDisplay", "symbol", "narrowSymbol", "code", "name")
	sign := f.choice("currencySign", "standard", "accounting")
	if display == "name" && f.table["name:"+code+":other"] != "" {
		f.words = "name:" + code
	} else {
		f.pattern, f.symbol = sign, cmp.Or(f.table[display+":"+code], code)
	}
	digits, _ := strconv.Atoi(cmp.Or(f.table["digits:"+code], "2"))
	return digits
}

func (f *NumberFormat) readUnit() {
	unit := f.options["unit"]
	f.note("unit", unit)
	f.words = "unit:" + unit + ":" + f.choice("unitDisplay", "short", "long", "narrow")
	if !f.has("unit") {
		f.fail(typeError("Unit is required with unit style."))
	} else if f.table[f.words+":other"] == "" {
		f.fail(rangeError(`Invalid unit argument %.40q: units are like "kilogram" or "kilometer-per-hour"`, unit))
	}
}

// Parts formats a number, given as text so that a BigInt keeps all its digits.
func (f *NumberFormat) Parts(number string) []Part {
	d := parseDecimal(number)
	if f.style == "percent" {
		d = d.shifted(2)
	}
	d, shift := f.scale(d)
	whole, fraction := f.digits.write(d)
	parts := f.numeral(d, whole, fraction)
	form := ""
	if f.words != "" || shift != 0 {
		form = f.plural(false, whole, fraction)
	}
	switch {
	case d.nan || d.infinite || f.notation == "standard":
	case f.notation != "compact":
		parts = append(parts, Part{"exponentSeparator", "E"})
		if shift < 0 {
			parts = append(parts, Part{"exponentMinusSign", "-"})
		}
		parts = append(parts, Part{"exponentInteger", strconv.Itoa(max(shift, -shift))})
	case shift != 0:
		key := f.compactKey(d.point - 1 + shift)
		if whole == "1" && fraction == "" && f.table[key+":1"] != "" {
			form = "1"
		}
		parts = expand(f.inflect(key, form), parts)
		form = f.plural(false, whole+strings.Repeat("0", shift), "")
	}
	parts = expand(f.table["number:"+f.pattern+":"+f.sign(d)], parts)
	if f.words != "" {
		return expand(f.inflect(f.words, form), parts)
	}
	return f.placeSymbol(parts)
}

func (f *NumberFormat) compactKey(magnitude int) string {
	return "compact:" + f.compact + ":" + strconv.Itoa(min(magnitude, 14))
}

// scale divides by the notation's power of ten, which it returns, and rounds.
func (f *NumberFormat) scale(d decimal) (decimal, int) {
	if d.digits == "" {
		return d, 0
	}
	shift := f.shift(d.point - 1)
	rounded := f.digits.round(d.shifted(-shift))
	if rounded.digits != "" && rounded.point+shift > d.point { // 999.9K has become 1000K
		shift = f.shift(d.point)
		rounded = f.digits.round(d.shifted(-shift))
	}
	return rounded, shift
}

func (f *NumberFormat) shift(magnitude int) int {
	switch f.notation {
	case "scientific":
		return magnitude
	case "engineering":
		return magnitude - (magnitude%3+3)%3
	case "compact":
		shift, _ := strconv.Atoi(f.table[f.compactKey(magnitude)]) // small numbers have none
		return shift
	}
	return 0
}

func (f *NumberFormat) numeral(d decimal, whole, fraction string) []Part {
	if d.nan {
		return []Part{{"nan", f.table["nan"]}}
	}
	if d.infinite {
		return []Part{{"infinity", "∞"}}
	}
	grouped := f.grouping != "" && (len(whole) > 4 || f.grouping == "always" || f.grouping == "auto" && f.table["minimumGrouping"] == "1")
	parts := make([]Part, 0, 8)
	for size := 3; grouped && len(whole) > size; size = int(f.table["groupSize"][0] - '0') {
		parts = append(parts, Part{"integer", whole[len(whole)-size:]}, Part{"group", f.table["group"]})
		whole = whole[:len(whole)-size]
	}
	parts = append(parts, Part{"integer", whole})
	slices.Reverse(parts)
	if fraction != "" {
		parts = append(parts, Part{"decimal", f.table["decimal"]}, Part{"fraction", fraction})
	}
	return parts
}

func (f *NumberFormat) sign(d decimal) string {
	zero := d.digits == "" && !d.infinite
	switch {
	case f.signDisplay == "never", zero && (f.signDisplay == "exceptZero" || f.signDisplay == "negative"):
		return ""
	case d.negative:
		return "-"
	case f.signDisplay == "always", f.signDisplay == "exceptZero":
		return "+"
	}
	return ""
}

// placeSymbol fills in the currency, with a space between a letter and a digit.
func (f *NumberFormat) placeSymbol(parts []Part) []Part {
	i := slices.IndexFunc(parts, func(part Part) bool { return part.Type == "currency" })
	if i < 0 {
		return parts
	}
	parts[i].Value = f.symbol
	if last, _ := utf8.DecodeLastRuneInString(f.symbol); !unicode.IsSymbol(last) && i+1 < len(parts) && parts[i+1].Type == "integer" {
		return slices.Insert(parts, i+1, Part{"literal", "\u00a0"})
	}
	return parts
}
