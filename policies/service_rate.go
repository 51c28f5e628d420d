package policies

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/net/http/httpguts"
)

// The units in which a header may say when to try again.
const (
	unitSeconds = "seconds"
	unitMinutes = "minutes"
	unitDate    = "date"
	unitUnix    = "unix"
)

// longestWait bounds what a reply can ask for, so that no sum overflows.
const longestWait = 366 * day

// longestComplaint is how much of a refusal is searched for its reason.
const longestComplaint = 4 << 10

// RateLimit says how a service tells that it has had too many calls. The zero
// value knows the usual ways.
type RateLimit struct {
	Status []int             // besides 429
	Retry  map[string]string // the unit of each header that says when to try again
}

func (r *RateLimit) read(t *table) {
	if v := t.get("status", "a list of numbers, such as [420]", unstable.Array); v != nil {
		r.Status = nil
		for _, item := range v.items {
			status, err := strconv.Atoi(item.text)
			if item.kind != unstable.Integer || err != nil || status < 400 || status > 599 {
				t.doc.fail(item.at, "each item of %s must be a status from 400 to 599, with no quotes", t.nameOf("status"))
			}
			r.Status = append(r.Status, status)
		}
	}
	retry := t.table("retry")
	if t.has("retry") {
		r.Retry = map[string]string{}
	}
	for _, name := range retry.keys {
		if !httpguts.ValidHeaderFieldName(name) {
			t.doc.fail(retry.fields[name].keyAt, "%s is not a header's name", retry.nameOf(name))
		}
		var unit string
		retry.choice(name, &unit, unitSeconds, unitMinutes, unitDate, unitUnix)
		r.Retry[name] = unit
	}
}

// Wait reports whether a reply says that there were too many calls and, if so,
// the longest wait that its headers ask for. The wait is 0 if they name none, or
// a time that has passed; the caller then chooses its own.
func (r RateLimit) Wait(status int, header map[string][]string, now time.Time) (wait time.Duration, limited bool) {
	after := headerValue(header, "Retry-After")
	spent := headerValue(header, "X-RateLimit-Remaining") == "0"
	if status != 429 && !slices.Contains(r.Status, status) && (status != 403 || !spent && after == "") {
		return 0, false
	}
	wait = max(waitOf(after, unitSeconds, now), waitOf(after, unitDate, now))
	if spent { // otherwise the reset is that of a quota which is not the trouble
		wait = max(wait, waitOf(headerValue(header, "X-RateLimit-Reset"), unitUnix, now))
	}
	for name, unit := range r.Retry {
		if !quotaLeft(header, name) {
			wait = max(wait, waitOf(headerValue(header, name), unit, now))
		}
	}
	return wait, true
}

// quotaLeft reports whether a header NAME-Until is the end of a quota that NAME-Remaining says is not spent. Yandex
// has such a pair, and also refuses a fifth call at once, which has nothing to do with it.
func quotaLeft(header map[string][]string, name string) bool {
	quota, isEnd := strings.CutSuffix(strings.ToLower(name), "-until")
	left, err := strconv.Atoi(headerValue(header, quota+"-remaining"))
	return isEnd && err == nil && left > 0
}

// RateLimitIn is Wait for a reply whose headers name no wait, and whose body may still say that there were too many
// calls. Google's 403 leaves the wait to the caller, and GitHub asks for a minute after its secondary limit.
func RateLimitIn(status int, body []byte) (wait time.Duration, limited bool) {
	if status != 403 && status != 429 {
		return 0, false
	}
	text := strings.ToLower(string(body[:min(len(body), longestComplaint)]))
	if strings.Contains(text, "secondary rate limit") {
		return time.Minute, true
	}
	return 0, strings.Contains(text, `ratelimitexceeded"`)
}

func headerValue(header map[string][]string, name string) string {
	for key, values := range header {
		if strings.EqualFold(key, name) && len(values) > 0 {
			return strings.TrimSpace(values[0])
		}
	}
	return ""
}

var dateLayouts = []string{"Mon, 2 Jan 2006 15:04:05 MST", "Mon, 2 Jan 2006 15:04:05 -0700", time.RFC850, time.ANSIC, time.RFC3339}

// waitOf is 0 for text that is not in the unit.
func waitOf(text, unit string, now time.Time) time.Duration {
	if unit == unitDate {
		for _, layout := range dateLayouts {
			if at, err := time.Parse(layout, text); err == nil {
				return min(max(at.Sub(now), 0), longestWait)
			}
		}
		return 0
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(seconds) {
		return 0
	}
	switch unit {
	case unitMinutes:
		seconds *= 60
	case unitUnix:
		seconds -= float64(now.Unix())
	}
	return time.Duration(min(max(seconds, 0), longestWait.Seconds()) * float64(time.Second))
}
