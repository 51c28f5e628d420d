package intl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Fields says what a date format shows when its options name nothing.
type Fields int

// The callers of NewDateTimeFormat.
const (
	AnyFields   Fields = iota // Intl.DateTimeFormat
	DateFields                // toLocaleDateString
	TimeFields                // toLocaleTimeString
	DateAndTime               // toLocaleString
)

// DateTimeFormat is Intl.DateTimeFormat, for the Gregorian calendar.
type DateTimeFormat struct {
	settings
	zone      *time.Location
	zoneName  string
	zoneStyle string
	cycle     string
	pattern   []Part
}

// NewDateTimeFormat checks the options.
func NewDateTimeFormat(locale *Locale, options Options, fields Fields) (*DateTimeFormat, error) {
	f := &DateTimeFormat{settings: newSettings(locale, options)}
	f.choice("calendar", "gregory", "iso8601")
	f.note("numberingSystem", "latn")
	f.zone, f.zoneName = time.Local, LocalZone()
	if name, given := options["timeZone"]; given && name != f.zoneName {
		var err error
		if f.zone, err = findZone(name); err != nil {
			return nil, err
		}
		f.zoneName = f.zone.String()
	}
	f.note("timeZone", f.zoneName)
	hasDate, hasTime := f.has("weekday", "year", "month", "day"), f.has("hour", "minute", "second", "fractionalSecondDigits")
	if f.has("dateStyle", "timeStyle") {
		if hasDate || hasTime || f.has("timeZoneName") {
			f.fail(typeError("dateStyle and timeStyle cannot be used with options such as year or hour"))
		}
		if fields == DateFields && f.has("timeStyle") || fields == TimeFields && f.has("dateStyle") {
			f.fail(typeError("Invalid option: use toLocaleString for both a date and a time"))
		}
		styles := []string{"", "full", "long", "medium", "short"}
		cycle := f.readCycle(f.has("timeStyle"))
		f.pattern = expand(f.table["style:"+f.choice("dateStyle", styles...)+":"+f.choice("timeStyle", styles...)+":"+cycle], nil)
		return f, f.err
	}
	f.options = Options{}
	maps.Copy(f.options, options)
	if !hasDate && (fields == DateFields || !hasTime && fields != TimeFields) {
		maps.Copy(f.options, Options{"year": "numeric", "month": "numeric", "day": "numeric"})
	}
	if !hasTime && (fields == TimeFields || !hasDate && fields == DateAndTime) {
		maps.Copy(f.options, Options{"hour": "numeric", "minute": "numeric", "second": "numeric"})
	}
	f.pattern = expand(f.componentPattern(), nil)
	return f, f.err
}

// readCycle returns the clock whose patterns to use, or "" for the locale's own.
func (f *DateTimeFormat) readCycle(showsHour bool) string {
	f.cycle = f.pick("hourCycle", "", "h11", "h12", "h23", "h24")
	clock := map[string]string{"h11": "h12", "h12": "h12", "h23": "h23", "h24": "h23"}[f.cycle]
	if f.has("hour12") {
		if f.cycle, clock = "", "h23"; f.flag("hour12") {
			clock = "h12"
		}
	}
	if cycle := cmp.Or(f.cycle, clock, f.table["hourCycle"]); showsHour {
		f.note("hourCycle", cycle)
		f.note("hour12", cycle < "h2")
	}
	return clock
}

func (f *DateTimeFormat) componentPattern() string {
	cycle := f.readCycle(f.has("hour"))
	digits := func(name string) string { return f.choice(name, "", "numeric", "2-digit") }
	date := strings.Join([]string{f.choice("weekday", "", "long", "short", "narrow"), digits("year"),
		f.choice("month", "", "numeric", "2-digit", "long", "short", "narrow"), digits("day")}, ":")
	hour, minute, second := digits("hour"), digits("minute"), digits("second")
	f.zoneStyle = f.choice("timeZoneName", "", "short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric")
	zone := strings.TrimSuffix(strings.TrimSuffix(f.zoneStyle, "Offset"), "Generic")
	clock := f.table["time:"+strings.Join([]string{hour, minute, second, zone, cycle}, ":")]
	if places := f.number("fractionalSecondDigits", 1, 3, 0); places > 0 {
		f.note("fractionalSecondDigits", places)
		fraction := fmt.Sprintf("{fractionalSecond:%d}", places)
		if start := strings.Index(clock, "{second:"); start >= 0 {
			end := start + strings.Index(clock[start:], "}") + 1
			clock = clock[:end] + f.table["decimal"] + fraction + clock[end:]
		} else {
			clock = strings.TrimSpace(clock + " " + fraction)
		}
	}
	if clock == "" && zone != "" {
		clock = "{timeZoneName:" + zone + "}"
	}
	if clock == "" {
		return f.table["date:"+date]
	}
	return strings.Replace(cmp.Or(f.table["both:"+date], "{time}"), "{time}", clock, 1)
}

// Parts formats a moment.
func (f *DateTimeFormat) Parts(moment time.Time) []Part {
	moment = moment.In(f.zone)
	parts := slices.Clone(f.pattern)
	for i, part := range parts {
		parts[i].Value = f.field(moment, part.Type, part.Value)
	}
	return parts
}

// Format is the text of Parts, with the plain space before AM and PM that
// JavaScript engines keep for the sake of programs that read it.
func (f *DateTimeFormat) Format(moment time.Time) string {
	return strings.ReplaceAll(Join(f.Parts(moment)), "\u202f", " ")
}

func (f *DateTimeFormat) field(moment time.Time, name, form string) string {
	var value, first int
	switch name {
	case "literal":
		return form
	case "timeZoneName":
		return f.zoneText(moment, cmp.Or(f.zoneStyle, form))
	case "fractionalSecond":
		return moment.Format(".000")[1 : 1+form[0]-'0']
	case "year":
		value = max(moment.Year(), 1-moment.Year())
	case "month":
		value, first = int(moment.Month()), 1
	case "day":
		value = moment.Day()
	case "weekday":
		value = int(moment.Weekday())
	case "hour", "dayPeriod":
		value = moment.Hour()
	case "minute":
		value = moment.Minute()
	case "second":
		value = moment.Second()
	}
	switch {
	case form == "numeric":
		return strconv.Itoa(value)
	case form == "2-digit":
		return strconv.Itoa(100 + value%100)[1:]
	case name == "hour" && value == 0 && f.cycle == "h24":
		return "24"
	}
	names := strings.Split(f.table[form], "|")
	if name == "hour" && value%12 == 0 && f.cycle == "h11" {
		return strings.Repeat("0", len(names[1]))
	}
	return names[value-first]
}
