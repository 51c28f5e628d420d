package preferences

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatehouse/app/contract"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

const (
	day    = 24 * time.Hour
	maxCap = 1_000_000 * policies.Dollar
)

// unitNames holds the words of every language that the window speaks.
var unitNames = map[time.Duration]string{
	time.Second: "s sec secs second seconds seconde secondes с сек секунда секунду секунды секунд",
	time.Minute: "m mn min mins minute minutes м мин минута минуту минуты минут",
	time.Hour:   "h hr hrs hour hours heure heures ч час часа часов",
	day:         "d day days j jour jours д дн день дня дней сутки суток",
	7 * day:     "w week weeks semaine semaines нед неделя неделю недели недель",
	30 * day:    "month months mois мес месяц месяца месяцев",
	365 * day:   "y year years an ans год года лет",
}

var (
	timeTerm     = regexp.MustCompile(`^(\d[\d.,]*)[\s\p{Zs}]*(?:(\pL+)\.?[\s\p{Zs}]*|$)`)
	currency     = regexp.MustCompile(`^(?:us\$|\$|usd)|(?:\$us|\$|usd|dollars?|доллар(?:а|ов)?)$`)
	commaGrouped = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	decimal      = regexp.MustCompile(`^\d*\.?\d+$`)
)

// number reads 25.50, 25,50 and 1,000.50.
func number(text string) (float64, bool) {
	if commaGrouped.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	text = strings.Replace(text, ",", ".", 1)
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && decimal.MatchString(text)
}

func readMoney(typed string) (any, error) {
	n, ok := number(currency.ReplaceAllString(strings.Join(strings.Fields(strings.ToLower(typed)), ""), ""))
	if micros := math.Round(n * float64(policies.Dollar)); ok && micros <= float64(maxCap) {
		return policies.Money(micros), nil
	}
	return nil, errors.New(say.Text("Type an amount in US dollars, up to a million, such as 25 or 7.50."))
}

// timeBetween reads a time, in which a number alone counts in the unit usual.
func timeBetween(least, most, usual time.Duration) func(string) (any, error) {
	return func(typed string) (any, error) {
		total, ok := readTime(strings.ToLower(typed), usual)
		if !ok {
			return nil, errors.New(say.Text("Type a length of time, such as 10 min, 2 hours or 30 days."))
		}
		if total < float64(least) || total > float64(most) {
			return nil, errors.New(say.Text("The least is %s, and the most %s.", contract.Duration(least), contract.Duration(most)))
		}
		return time.Duration(total).Round(time.Second), nil
	}
}

func readTime(text string, usual time.Duration) (total float64, ok bool) {
	for text != "" {
		term := timeTerm.FindStringSubmatch(text)
		if term == nil {
			return 0, false
		}
		unit := usual
		if term[2] != "" {
			unit = unitNamed(term[2])
		}
		n, ok := number(term[1])
		if !ok || unit == 0 {
			return 0, false
		}
		total, text = total+n*float64(unit), text[len(term[0]):]
		usual = map[time.Duration]time.Duration{time.Hour: time.Minute, time.Minute: time.Second}[unit] // as in 1h30
	}
	return total, true
}

func unitNamed(word string) time.Duration {
	for unit, names := range unitNames {
		if slices.Contains(strings.Fields(names), word) {
			return unit
		}
	}
	return 0
}
