package stats

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseSince reads a local date, an RFC 3339 time, or an age such as 7d or 12h. No text means since ever.
func ParseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	age := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if number, inDays := strings.CutSuffix(age, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if span, err := time.ParseDuration(age); err == nil && span >= 0 {
		return now.Add(-span), nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time; give a date such as 2026-01-31, or an age such as 7d or 12h", text)
}
