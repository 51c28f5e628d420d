package policies

import (
	"testing"
	"time"
)

func TestARateLimitThatOnlyTheBodyNames(t *testing.T) {
	for _, c := range []struct {
		status  int
		body    string
		wait    time.Duration
		limited bool
	}{
		{403, `{"error":{"errors":[{"domain":"usageLimits","reason":"rateLimitExceeded"}]}}`, 0, true},
		{403, `{"error":{"errors":[{"domain":"usageLimits","reason":"userRateLimitExceeded"}]}}`, 0, true},
		{403, `{"error":{"errors":[{"domain":"usageLimits","reason":"dailyLimitExceeded"}]}}`, 0, false},
		{403, `{"error":{"errors":[{"domain":"global","reason":"domainPolicy"}]}}`, 0, false},
		{403, `{"message":"You have exceeded a secondary rate limit."}`, time.Minute, true},
		{429, `{"message":"You have exceeded a secondary rate limit."}`, time.Minute, true},
		{200, `{"title":"What is a secondary rate limit?"}`, 0, false},
	} {
		if wait, limited := RateLimitIn(c.status, []byte(c.body)); wait != c.wait || limited != c.limited {
			t.Errorf("%d %s: got %v, %v", c.status, c.body, wait, limited)
		}
	}
}
