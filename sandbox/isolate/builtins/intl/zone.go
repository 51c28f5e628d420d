package intl

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a confined worker cannot read the system's zone files
)

// LocalZone names the machine's time zone, or gives its present offset where
// the system has no IANA name for it. The first call reads files.
func LocalZone() string { return localZone() }

var localZone = sync.OnceValue(func() string {
	now := time.Now()
	abbreviation, _ := now.Zone()
	if abbreviation == "UTC" {
		return "UTC"
	}
	if name := time.Local.String(); name != "Local" {
		return name
	}
	target, _ := os.Readlink("/etc/localtime")
	if _, name, found := strings.Cut(target, "zoneinfo/"); found {
		return name
	}
	return now.Format("-07:00")
})

// zones holds the named zones found so far.
var zones sync.Map

func findZone(name string) (*time.Location, error) {
	cached, _ := zones.Load(name)
	if zone, ok := cached.(*time.Location); ok {
		return zone, nil
	}
	switch strings.TrimPrefix(strings.ToUpper(name), "ETC/") {
	case "UTC", "GMT":
		return time.UTC, nil
	}
	if moment, err := time.Parse("-07:00", name); err == nil {
		_, offset := moment.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, rangeError(`Invalid time zone specified: %.60q; zones are like "Europe/Berlin" or "UTC"`, name)
	}
	zones.Store(name, zone)
	return zone, nil
}

// zoneText is the zone's name if the table has one, and else its offset.
func (f *DateTimeFormat) zoneText(moment time.Time, style string) string {
	style = strings.TrimSuffix(style, "Generic")
	offset := moment.Format("-07:00")
	if name := f.table["zone:"+f.zoneName+":"+style+":"+offset]; name != "" {
		return name
	}
	prefix := f.table["offset"] // such as "GMT-"
	if offset[0] == '+' {
		prefix = strings.TrimRight(prefix, "-−") + "+"
	}
	if strings.HasPrefix(style, "long") {
		return prefix + offset[1:]
	}
	hours, _ := strconv.Atoi(offset[1:3])
	return prefix + strconv.Itoa(hours) + strings.TrimSuffix(offset[3:], ":00")
}
