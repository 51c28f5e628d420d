package cell

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
)

// Decimal is a number in plain form, such as -1234.50 or 1.5e3.
type Decimal string

// Float returns the nearest float64.
func (d Decimal) Float() float64 {
	number, _ := strconv.ParseFloat(string(d), 64) // Number refuses what is out of range
	return number
}

// Whole returns an integer that is long enough for Float to round it, else nil.
func (d Decimal) Whole() *big.Int {
	if len(d) < 16 {
		return nil
	}
	whole, _ := new(big.Int).SetString(string(d), 10)
	return whole
}

// Number reads an amount such as "1 234,50 ₽" or "($1,234.50)". The decimal
// mark is "." or ",", or "" to work it out from the text.
func Number(text, decimal string) (Decimal, error) {
	if decimal != "" && decimal != "." && decimal != "," {
		return "", fmt.Errorf(`decimal is "." or ",", not %.20q`, decimal)
	}
	clean, err := tidy(text)
	if err != nil {
		return "", err
	}
	if strings.HasSuffix(clean, "%") {
		return "", fmt.Errorf("%q is a percentage; remove the %% and divide by 100 if you want a fraction", text)
	}
	sign, body, ok := unwrap(clean)
	body, exponent := cutExponent(body)
	mark := decimal
	if ok && mark == "" {
		var ambiguous bool
		if mark, ambiguous = decimalMark(body); ambiguous && exponent == "" {
			return "", fmt.Errorf(`%q is ambiguous: it is %s or %s; pass {decimal: "."} or {decimal: ","} to name the decimal mark`,
				text, sign+strings.Replace(body, mark, "", 1), sign+strings.Replace(body, mark, ".", 1))
		}
	}
	whole, fraction, hasMark := strings.Cut(body, mark)
	whole, grouped := ungroup(whole)
	if hasMark {
		whole += "." + fraction
	}
	number := Decimal(sign + whole + exponent)
	switch {
	case ok && grouped && allDigits(fraction) && !math.IsInf(number.Float(), 0):
		return number, nil
	case decimal != "":
		return "", fmt.Errorf("%q is not a number with %q as its decimal mark", text, decimal)
	}
	return "", fmt.Errorf("%q is not a number; remove any unit or note, or skip the cell", text)
}

// unwrap separates the digits from the sign and the currency around them.
func unwrap(text string) (sign, body string, ok bool) {
	start, end := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)+1
	if start < 0 {
		return "", "", false
	}
	if start > 0 && strings.ContainsAny(text[start-1:start], ".,") && !isCurrencyWord(strings.Trim(text[:start-1], "+-( ")) {
		start--
	}
	before, body, after := text[:start], text[start:end], text[end:]
	if strings.HasPrefix(after, ",-") || strings.HasPrefix(after, ".-") { // "and no cents"
		after = after[2:]
	}
	signs := 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
		sign, signs = "-", 1
	}
	currencies := 0
	for _, side := range [...]string{before, after} {
		if strings.Contains(side, "-") {
			sign = "-"
		}
		signs += strings.Count(side, "-") + strings.Count(side, "+")
		if side = strings.Trim(side, "+- "); side != "" {
			if currencies++; !isCurrency(side) {
				return "", "", false
			}
		}
	}
	return sign, body, signs <= 1 && currencies <= 2
}

// isCurrency knows signs, codes and common words. It must refuse other letters:
// the k of "5k" changes the amount.
func isCurrency(text string) bool {
	if country, ok := strings.CutSuffix(text, "$"); ok {
		return slices.Contains([]string{"", "US", "CA", "C", "A", "AU", "NZ", "HK", "S", "SG", "R", "MX", "NT"}, country)
	}
	if runes := []rune(text); len(runes) == 1 && unicode.Is(unicode.Sc, runes[0]) {
		return runes[0] != '¢'
	}
	if isCurrencyWord(strings.TrimSuffix(text, ".")) || text == "CN¥" || text == "JP¥" || text == "$ US" || text == "$ CA" {
		return true
	}
	_, err := currency.ParseISO(text)
	return err == nil && text == strings.ToUpper(text)
}

func isCurrencyWord(text string) bool {
	return slices.Contains([]string{"kr", "р", "руб", "грн", "тг", "лв", "zł", "kč", "ft", "lei", "fr", "rs", "rp", "tl", "eur", "usd", "rub", "円", "元", "원"}, strings.ToLower(text))
}

func cutExponent(body string) (mantissa, exponent string) {
	if i := strings.IndexAny(body, "eE"); i > 0 && isDigit(rune(body[i-1])) {
		if _, err := strconv.Atoi(body[i+1:]); err == nil {
			return body[:i], body[i:]
		}
	}
	return body, ""
}

// decimalMark is the last of the marks, unless it is repeated.
func decimalMark(body string) (mark string, ambiguous bool) {
	last := strings.LastIndexAny(body, ".,")
	if last < 0 {
		return ".", false
	}
	mark = body[last : last+1]
	if strings.Count(body, mark) > 1 {
		return strings.Trim(".,", mark), false
	}
	return mark, len(body)-last == 4 && last >= 1 && last <= 3 && body[0] != '0' && allDigits(body[:last]) && allDigits(body[last+1:])
}

// ungroup removes one kind of separator from between groups of three digits,
// or from between India's groups of two.
func ungroup(whole string) (string, bool) {
	first := strings.IndexAny(whole, " '.,")
	if first < 0 {
		return whole, allDigits(whole)
	}
	groups := strings.Split(whole, whole[first:first+1])
	size := len(groups[1])
	ok := first >= 1 && first <= size && whole[0] != '0' && len(groups[len(groups)-1]) == 3 && (size == 3 || size == 2 && whole[first] == ',')
	for _, group := range groups[1 : len(groups)-1] {
		ok = ok && len(group) == size
	}
	whole = strings.Join(groups, "")
	return whole, ok && allDigits(whole)
}
