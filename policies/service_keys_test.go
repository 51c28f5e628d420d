package policies

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

const twoOrigins = "version = 1\norigins = ['https://a.example', 'https://b.example']\nauth.headers.A = '{a}'\n"

func serviceWith(t *testing.T, keys string) *Service {
	t.Helper()
	s, err := ParseService("s", "f", []byte(twoOrigins+keys), nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOperationsDescribeAndPlaceButPermitNothing(t *testing.T) {
	s := serviceWith(t, `[operations]
"get https://a.example/x/{id}" = { summary = "One", params = "id, fields?" }
"GET https://B.example:443/x/all" = {}`)
	want := []Described{{"GET", "/x/{id}", "https://a.example", "One", "id, fields?"}, {"GET", "/x/all", "https://b.example", "", ""}}
	if !reflect.DeepEqual(s.Operations, want) {
		t.Fatalf("got %+v", s.Operations)
	}
	for path, origin := range map[string]string{"/x/1": "https://a.example", "/x/all?a=/": "https://b.example", "/x/all/1": "https://a.example"} {
		if d, u := decideAt(t, builtInRules(t, s), "GET", path); u.Origin() != origin || d.Verdict != Ask {
			t.Errorf("%s: %s at %s", path, d.Verdict, u.Origin())
		}
	}
	plain, worded := builtInRules(t, serviceWith(t, "")), builtInRules(t, serviceWith(t, `operations."GET /x".summary = "X"`))
	if adds := Widenings(plain, worded); len(adds) > 0 {
		t.Errorf("a summary widens: %q", adds)
	}
	if len(Widenings(plain, builtInRules(t, s))) == 0 {
		t.Error("sending a bare path elsewhere does not widen")
	}
}

func TestBadOperationsAndRateLimitsAreExplained(t *testing.T) {
	for keys, want := range map[string]string{
		`operations."/x" = {}`:                     "one method and one path",
		`operations."GTE /x" = {}`:                 `did you mean "GET"`,
		`operations."GET x" = {}`:                  `write "GET /x"`,
		`operations."GET http://a.example/x" = {}`: "only over https",
		`operations."GET /x" = "X"`:                "must be a table",
		`operations."GET /x".sumary = "X"`:         `did you mean "summary"`,
		`rate_limit.status = 420`:                  "a list of numbers",
		`rate_limit.status = [200]`:                "from 400 to 599",
		`rate_limit.status = ["420"]`:              "with no quotes",
		`rate_limit.retry.A = "second"`:            `did you mean "seconds"`,
		`rate_limit.retry."a b" = "date"`:          "not a header's name",
	} {
		if _, err := ParseService("s", "f", []byte(twoOrigins+keys), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}

func TestRateLimitWait(t *testing.T) {
	now := time.Unix(1_800_000_000, 0) // Fri, 15 Jan 2027 08:00:00 GMT
	const notLimited = -1
	for _, c := range []struct {
		service string
		status  int
		headers string
		want    time.Duration
	}{
		{"notion", 429, "", 0},
		{"notion", 429, "retry-after=1.5", 1500 * time.Millisecond},
		{"notion", 429, "Retry-After=Fri, 15 Jan 2027 08:00:09 GMT", 9 * time.Second},
		{"notion", 429, "Retry-After=Fri, 15 Jan 2027 07:00:00 GMT", 0},
		{"notion", 429, "Retry-After=-5", 0},
		{"notion", 429, "Retry-After=NaN", 0},
		{"notion", 429, "Retry-After=1e300", longestWait},
		{"notion", 529, "Retry-After=2", 2 * time.Second},
		{"notion", 420, "", notLimited},
		{"notion", 200, "Retry-After=1|X-RateLimit-Remaining=0", notLimited},
		{"github", 403, "X-Ratelimit-Remaining=9|X-Ratelimit-Reset=1800000060", notLimited},
		{"github", 403, "X-Ratelimit-Remaining=0|X-Ratelimit-Reset=1800000060", time.Minute},
		{"github", 403, "Retry-After=2|X-Ratelimit-Remaining=9|X-Ratelimit-Reset=1800000060", 2 * time.Second},
		{"wildberries", 429, "X-Ratelimit-Retry=2|X-Ratelimit-Remaining=0|X-Ratelimit-Reset=29", 2 * time.Second},
		{"ozon-seller", 429, "Item-Retry-After=3|Retry-After=1", 3 * time.Minute},
		{"yandex-market", 420, "X-Ratelimit-Resource-Until=Fri, 15 Jan 2027 08:00:42 GMT", 42 * time.Second},
		{"yandex-market", 420, "X-Ratelimit-Resource-Until=Fri, 15 Jan 2027 09:00:00 GMT|X-Ratelimit-Resource-Remaining=0", time.Hour},
		{"yandex-market", 420, "X-Ratelimit-Resource-Until=Fri, 15 Jan 2027 09:00:00 GMT|X-Ratelimit-Resource-Remaining=950", 0},
	} {
		header := map[string][]string{}
		for line := range strings.SplitSeq(c.headers, "|") {
			name, value, _ := strings.Cut(line, "=")
			header[name] = []string{value}
		}
		if wait, limited := BuiltIn(c.service).RateLimit.Wait(c.status, header, now); limited != (c.want != notLimited) || wait != max(c.want, 0) {
			t.Errorf("%+v: got %s, %t", c, wait, limited)
		}
	}
}

func FuzzOperationKeysAndWaits(f *testing.F) {
	f.Add("GET https://a.example/x/{id}")
	f.Add("1e9")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := parseDescribed(text); err == nil {
			if again, err := parseDescribed(d.String()); err == nil && again != d {
				t.Errorf("%+v is read back as %+v", d, again)
			}
		}
		for _, unit := range []string{unitSeconds, unitMinutes, unitDate, unitUnix} {
			if wait := waitOf(text, unit, time.Unix(1, 0)); wait < 0 || wait > longestWait {
				t.Errorf("%s: a wait of %s", unit, wait)
			}
		}
	})
}
