package policies

import (
	"errors"
	"strings"
)

// Explanation is the decision on a request that is only supposed. It is a row of `policy explain --json`.
type Explanation struct {
	Decision Verdict `json:"decision"`
	Rule     string  `json:"rule"`
	Reason   string  `json:"reason"`
	URL      string  `json:"url"` // empty if it cannot be parsed
}

// Explain decides a request that has no body. With a service, ref may be a path.
func (r *Rules) Explain(method, ref, service string) Explanation {
	u, err := ParseURL(ref)
	if service != "" {
		u, err = r.ServiceURL(service, method, ref)
	}
	if errors.Is(err, ErrUnknownService) {
		return Explanation{Rule: "services", Reason: err.Error()}
	}
	if err != nil {
		return Explanation{Rule: "url", Reason: err.Error()}
	}
	d := r.Decide(Request{Method: strings.ToUpper(method), URL: u, Service: service})
	return Explanation{d.Verdict, d.Rule, d.Reason, u.String()}
}
