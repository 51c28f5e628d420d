package intl

import (
	"math"
	"strconv"
	"strings"
)

// decimal is 0.digits times ten to the power of point. Rounding works on the
// digits that JavaScript prints, so 1.005 rounds up, as it does in Intl.
type decimal struct {
	digits        string // no zero at either end
	point         int
	negative      bool
	nan, infinite bool
}

// parseDecimal reads a JavaScript number or BigInt as String() writes it.
func parseDecimal(text string) decimal {
	text = strings.TrimSpace(text)
	d := decimal{negative: strings.HasPrefix(text, "-")}
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(strings.TrimLeft(text, "+-")), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case math.IsInf(value, 0) && (scaled || err == nil):
		d.infinite = true
	case text != "" && (strings.Trim(whole+fraction, "0123456789") != "" || err != nil && !math.IsInf(value, 0)):
		d = decimal{nan: true}
	case value != 0:
		shift, _ := strconv.Atoi(exponent) // no exponent is 0
		significant := strings.TrimLeft(whole+fraction, "0")
		d.digits, d.point = strings.TrimRight(significant, "0"), len(significant)-len(fraction)+shift
	}
	return d
}

func (d decimal) shifted(places int) decimal {
	if d.digits != "" {
		d.point += places
	}
	return d
}

// round keeps the first keep digits.
func (d decimal) round(keep int, mode string) decimal {
	if keep >= len(d.digits) || d.digits == "" {
		return d
	}
	kept := d.digits[:max(keep, 0)]
	if !d.roundsAway(keep, mode) {
		if d.digits = strings.TrimRight(kept, "0"); d.digits == "" {
			d.point = 0
		}
		return d
	}
	if kept = strings.TrimRight(kept, "9"); kept == "" {
		d.digits, d.point = "1", d.point+1-min(keep, 0)
	} else {
		d.digits = kept[:len(kept)-1] + string(kept[len(kept)-1]+1)
	}
	return d
}

func (d decimal) roundsAway(keep int, mode string) bool {
	mode, half := strings.CutPrefix(mode, "half")
	if half && (keep < 0 || d.digits[keep:] != "5") {
		return keep >= 0 && d.digits[keep] >= '5'
	}
	switch strings.ToLower(mode) {
	case "ceil":
		return !d.negative
	case "floor":
		return d.negative
	case "even":
		return keep > 0 && d.digits[keep-1]%2 == 1
	}
	return strings.EqualFold(mode, "expand")
}

// precision is the digit options that NumberFormat and PluralRules share.
type precision struct {
	minInteger, minFraction, maxFraction int
	minSignificant, maxSignificant       int  // 0 if fraction digits decide
	compact                              bool // whole numbers, but at least two significant digits
	stripZeros                           bool
	mode                                 string
}

func (s *settings) precision(minFraction, maxFraction int, compact bool) precision {
	p := precision{minInteger: s.number("minimumIntegerDigits", 1, 21, 1)}
	s.note("minimumIntegerDigits", p.minInteger)
	switch {
	case s.has("minimumSignificantDigits", "maximumSignificantDigits"):
		p.minSignificant = s.number("minimumSignificantDigits", 1, 21, 1)
		p.maxSignificant = s.number("maximumSignificantDigits", p.minSignificant, 21, 21)
		s.note("minimumSignificantDigits", p.minSignificant)
		s.note("maximumSignificantDigits", p.maxSignificant)
	case compact && !s.has("minimumFractionDigits", "maximumFractionDigits"):
		p.compact = true
	default:
		least := s.number("minimumFractionDigits", 0, 100, 0)
		if s.has("minimumFractionDigits") {
			minFraction = least
		}
		p.maxFraction = s.number("maximumFractionDigits", least, 100, max(maxFraction, least))
		p.minFraction = min(minFraction, p.maxFraction)
		s.note("minimumFractionDigits", p.minFraction)
		s.note("maximumFractionDigits", p.maxFraction)
	}
	p.mode = s.choice("roundingMode", "halfExpand", "ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfTrunc", "halfEven")
	p.stripZeros = s.choice("trailingZeroDisplay", "auto", "stripIfInteger") != "auto"
	// Ignoring these would give a wrong amount.
	s.note("roundingIncrement", s.number("roundingIncrement", 1, 1, 1))
	s.choice("roundingPriority", "auto")
	return p
}

func (p precision) round(d decimal) decimal {
	switch {
	case p.compact:
		return d.round(max(d.point, 2), p.mode)
	case p.maxSignificant > 0:
		return d.round(p.maxSignificant, p.mode)
	}
	return d.round(d.point+p.maxFraction, p.mode)
}

// write gives the digits of a rounded number, on either side of the mark.
func (p precision) write(d decimal) (whole, fraction string) {
	zeros := func(count int) string { return strings.Repeat("0", max(count, 0)) }
	split := min(max(d.point, 0), len(d.digits))
	whole, fraction = d.digits[:split]+zeros(d.point-split), zeros(-d.point)+d.digits[split:]
	least := p.minFraction
	if p.minSignificant > 0 {
		if least = p.minSignificant - d.point; d.digits == "" {
			least--
		}
	}
	if fraction != "" || !p.stripZeros {
		fraction += zeros(least - len(fraction))
	}
	return zeros(p.minInteger-len(whole)) + whole, fraction
}
