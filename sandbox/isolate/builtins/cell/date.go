package cell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

var errNotDate = errors.New(`is not a date; dates look like "2026-12-31", "31.12.2026 14:30" or "Dec 31, 2026"`)

// clockPattern finds a time of day, with its zone, at the end of a text in lower case.
var clockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[t ,](\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)? ?(?:([ap])\.? ?m\.?)? ?(?:z|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?)?$`)
})

// Date reads a day with an optional time, which is in UTC unless the text gives
// an offset. The order is "dmy", "mdy" or "ymd", or "" to work it out from the
// text. A date that starts with a four-digit year is always year, month, day.
func Date(text, order string) (time.Time, error) {
	if !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, order) {
		return time.Time{}, fmt.Errorf(`order is "dmy", "mdy" or "ymd", not %.20q`, order)
	}
	clean, err := tidy(text)
	if err != nil {
		return time.Time{}, err
	}
	clean, sinceMidnight, err := cutClock(strings.ToLower(clean))
	if err != nil {
		return time.Time{}, fmt.Errorf("%q %w", text, err)
	}
	day, err := readDay(clean, order)
	if err != nil {
		return time.Time{}, fmt.Errorf("%q %w", text, err)
	}
	return day.Add(sinceMidnight), nil
}

func cutClock(text string) (day string, sinceMidnight time.Duration, err error) {
	if !strings.ContainsAny(text, ":m") {
		return text, 0, nil
	}
	match := clockPattern().FindStringSubmatch(text)
	if match == nil || match[2] == "" && match[5] == "" {
		if strings.Contains(text, ":") {
			return "", 0, errors.New("has no date with a time that can be read; write it like 2026-12-31 14:30, and a zone like +03:00")
		}
		return text, 0, nil
	}
	hour, minute, second, half := integer(match[1]), integer(match[2]), integer(match[3]), match[5]
	if hour > 23 || minute > 59 || second > 59 || half != "" && (hour < 1 || hour > 12) || integer(match[7]) > 14 || integer(match[8]) > 59 {
		return "", 0, errors.New("has a time that does not exist")
	}
	if half != "" {
		hour = hour%12 + 12*strings.Index("ap", half)
	}
	offset := integer(match[7])*60 + integer(match[8])
	if match[6] == "-" {
		offset = -offset
	}
	seconds := (hour*60+minute-offset)*60 + second
	nanoseconds := integer((match[4] + "000000000")[:9])
	return text[:len(text)-len(match[0])], time.Duration(seconds)*time.Second + time.Duration(nanoseconds), nil
}

// integer reads digits, and is 0 for none.
func integer(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}

func readDay(text, order string) (time.Time, error) {
	numbers, month, ok := fields(text)
	if len(numbers) == 1 && month == 0 && len(text) == 8 && allDigits(text) && (order == "ymd" || order == "" && integer(text[:4]) >= 1900 && integer(text[:4]) < 2100) {
		numbers = []string{text[:4], text[4:6], text[6:]}
	}
	switch {
	case !ok:
	case month != 0 && len(numbers) == 2:
		if len(numbers[0]) == 4 || order == "ymd" && len(numbers[1]) != 4 {
			return calendarDay(numbers[0], strconv.Itoa(month), numbers[1])
		}
		return calendarDay(numbers[1], strconv.Itoa(month), numbers[0])
	case month == 0 && len(numbers) == 3:
		return numericDay(numbers[0], numbers[1], numbers[2], order, text)
	}
	return time.Time{}, errNotDate
}

func numericDay(first, second, third, order, text string) (time.Time, error) {
	switch {
	case len(first) == 4, order == "ymd", strings.ContainsAny(text, "年년"):
		return calendarDay(first, second, third)
	case order == "mdy":
		return calendarDay(third, first, second)
	case order == "dmy", strings.Count(text, ".") >= 2:
		return calendarDay(third, second, first)
	}
	dayFirst, dayErr := calendarDay(third, second, first)
	monthFirst, monthErr := calendarDay(third, first, second)
	yearFirst, yearErr := calendarDay(first, second, third)
	switch {
	case dayErr != nil && monthErr != nil && (yearErr != nil || len(third) > 2):
		return time.Time{}, dayErr
	case yearErr == nil && (dayErr == nil || monthErr == nil) && (!yearFirst.Equal(dayFirst) || !yearFirst.Equal(monthFirst)):
		return time.Time{}, errors.New(`is ambiguous: its year has two digits; pass {order: "dmy"}, {order: "mdy"} or {order: "ymd"}`)
	case dayErr != nil && monthErr != nil:
		return yearFirst, nil
	case dayErr != nil:
		return monthFirst, nil
	case monthErr != nil, dayFirst.Equal(monthFirst):
		return dayFirst, nil
	}
	return time.Time{}, fmt.Errorf(`is ambiguous: it is %s or %s; pass {order: "dmy"} or {order: "mdy"}`,
		dayFirst.Format("2 January 2006"), monthFirst.Format("January 2, 2006"))
}

func calendarDay(year, month, day string) (time.Time, error) {
	if len(year) != 2 && len(year) != 4 || len(month) > 2 || len(day) > 2 {
		return time.Time{}, errNotDate
	}
	y, m, d := integer(year), time.Month(integer(month)), integer(day)
	if len(year) == 2 { // as JavaScript's Date does
		y = 1950 + (y+50)%100
	}
	date := time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	if date.Month() != m || date.Day() != d {
		return time.Time{}, errors.New("names a day that does not exist; check the order of day and month")
	}
	return date, nil
}

// fields returns the numbers in a text and the month that it names, if any.
func fields(text string) (numbers []string, month int, ok bool) {
	for text != "" {
		rest := strings.TrimLeftFunc(text, isDigit)
		if len(rest) < len(text) {
			numbers = append(numbers, text[:len(text)-len(rest)])
		} else if rest = strings.TrimLeftFunc(text, unicode.IsLetter); len(rest) < len(text) {
			word := text[:len(text)-len(rest)]
			if named := monthNamed(word); named != 0 && month == 0 {
				month = named
			} else if named != 0 || !strings.Contains(fillers, " "+word+" ") {
				return nil, 0, false
			}
		} else if rest = strings.TrimLeft(text, " .,/-"); len(rest) == len(text) {
			return nil, 0, false
		}
		text = rest
	}
	return numbers, month, true
}

// fillers are the words of a date that say nothing about which day it is.
const fillers = " st nd rd th er of the at de del à um kl den г года в 年 月 日 년 월 일" +
	" mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday "

// monthNames are in English, German, French, Spanish, Italian, Portuguese,
// Swedish and Russian.
const monthNames = `january januar jänner janvier enero gennaio janeiro januari январь января
february februar février fevrier febrero febbraio fevereiro februari февраль февраля
march märz mrz mars marzo março март марта
april avril abril aprile апрель апреля
may mai mayo maggio maio maj май мая
june juni juin junio giugno junho июнь июня
july juli juillet julio luglio julho июль июля
august août aout agosto augusti август августа
september septembre septiembre settembre setembro сентябрь сентября
october oktober octobre octubre ottobre outubro октябрь октября
november novembre noviembre novembro ноябрь ноября
december dezember décembre diciembre dicembre dezembro декабрь декабря`

// months maps each name, and each abbreviation of three or more letters that
// fits one month alone, to that month.
var months = sync.OnceValue(func() map[string]int {
	known := map[string]int{}
	for i, line := range strings.Split(monthNames, "\n") {
		for name := range strings.FieldsSeq(line) {
			for letters := []rune(name); len(letters) >= 3; letters = letters[:len(letters)-1] {
				if other, taken := known[string(letters)]; taken && other != i+1 {
					known[string(letters)] = 0
				} else {
					known[string(letters)] = i + 1
				}
			}
		}
	}
	return known
})

func monthNamed(word string) int { return months()[word] }
