package policies

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnknownService is the cause of an error about a service that no file describes.
var ErrUnknownService = errors.New("unknown service")

// Rules is a policy with the services that it may name. It is never changed,
// and is safe for concurrent use.
type Rules struct {
	Policy   *Policy
	Services map[string]*Service
	// Team is the ceiling, if there is one, and Policy then holds the lower of each limit; see Under.
	Team *Team

	local             *Rules // the rules under the ceiling
	approved, pending *Rules // if set, the two versions that must agree; see NarrowedBy
}

// NewRules joins a policy to the known services. A nil policy allows nothing.
func NewRules(p *Policy, services map[string]*Service) *Rules {
	if p == nil {
		p = EmptyPolicy()
	}
	return &Rules{Policy: p, Services: services}
}

// IsGraphQL reports whether some reading of the request's path is a GraphQL
// endpoint. If so, the caller should fill in Request.GraphQL.
func (r *Rules) IsGraphQL(req Request) bool {
	if req.URL == nil {
		return false
	}
	return isEndpoint(r.endpoints(req.Service), req.URL) || r != nil && r.Team != nil && isEndpoint(r.Team.endpoints(req.URL), req.URL)
}

func isEndpoint(endpoints Patterns, u *URL) bool {
	if endpoints.Len() == 0 {
		return false
	}
	t, ok := newTarget(u)
	return !ok || endpoints.possibly("POST", &t) != nil
}

func (r *Rules) endpoints(service string) Patterns {
	switch {
	case r == nil || r.Policy == nil:
	case service == "":
		return r.Policy.Network.GraphQL
	case r.Services[service] != nil:
		return r.Services[service].GraphQL
	}
	return Patterns{}
}

// ServiceURL reads ref, which is an absolute URL or a path at the service. A
// path goes to the origin that has a matching listed operation, or else to the
// first. Whether the URL may be sent is still for Decide to say.
func (r *Rules) ServiceURL(service, method, ref string) (*URL, error) {
	ref = strings.TrimSpace(ref)
	if !strings.HasPrefix(ref, "/") {
		u, err := ParseURL(ref)
		if err != nil {
			return nil, fmt.Errorf("%w (or give a path that begins with /)", err)
		}
		return u, nil
	}
	s := r.Services[service]
	if s == nil || len(s.Origins) == 0 {
		return nil, fmt.Errorf("%w %s; %s", ErrUnknownService, quote(service), r.usableServices())
	}
	if strings.HasPrefix(ref, "//") || strings.HasPrefix(ref, `/\`) {
		return nil, errors.New("a path begins with a single slash; for anything else, give the whole URL")
	}
	if len(s.Origins) > 1 {
		for _, origin := range s.Origins {
			if u, err := ParseURL(origin + ref); err == nil && s.lists(strings.ToUpper(method), u) {
				return u, nil
			}
		}
	}
	// Joined and not resolved, so that nothing in ref can change the host.
	return ParseURL(s.Origins[0] + ref)
}

func (r *Rules) usableServices() string {
	var names []string
	for name := range r.Policy.Services {
		if r.Services[name] != nil {
			names = append(names, name)
		}
	}
	if names == nil {
		return "this policy lets no service be used"
	}
	slices.Sort(names)
	return "the services that this policy lets be used are " + strings.Join(names, ", ")
}

// PatternFor returns the narrowest pattern that allows req: its method, origin
// and exact path. It fails if no pattern could mean just that, as for a path
// with a * in it or a GraphQL mutation.
func (r *Rules) PatternFor(req Request) (pattern string, ok bool) {
	if req.URL == nil || strings.Contains(req.URL.text, "*") {
		return "", false
	}
	c, ok := r.newCall(req)
	if !ok || c.mutation {
		return "", false
	}
	return c.narrowestPattern()
}

func (c *call) narrowestPattern() (string, bool) {
	text := c.method + " " + c.url.origin
	if c.method != methodWS {
		text += c.url.path
	}
	p, err := parsePattern(text, 0)
	if err != nil || strings.Contains(p.canonical, "*") || len(p.canonical) > maxPatternSize || len(p.methods) != 1 {
		return "", false
	}
	return p.canonical, true
}

// Test runs the policy's own tests, on which the team has no bearing. Each failure is a *FileError.
func (r *Rules) Test() []error { return r.test(r.Local().Decide) }

func (r *Rules) test(decide func(Request) Decision) []error {
	var failures []error
	for _, test := range r.Policy.Tests {
		if problem := r.run(test, decide); problem != "" {
			failures = append(failures, &FileError{File: r.Policy.file, Line: test.Line, Column: 1, Message: problem})
		}
	}
	return failures
}

func (r *Rules) run(test Test, decide func(Request) Decision) (problem string) {
	what := "test " + quote(test.Method+" "+test.URL)
	// A misspelt service would otherwise pass any test that expects a denial.
	if test.Service != "" && r.Services[test.Service] == nil {
		return fmt.Sprintf("%s names the unknown service %s; %s", what, quote(test.Service), r.usableServices())
	}
	u, err := ParseURL(test.URL)
	if test.Service != "" {
		u, err = r.ServiceURL(test.Service, test.Method, test.URL)
	}
	if err != nil {
		return fmt.Sprintf("%s cannot run: %v", what, err)
	}
	if d := decide(Request{Method: test.Method, URL: u, Service: test.Service}); d.Verdict != test.Expect {
		return fmt.Sprintf("%s failed: it expects %s, but the decision is %s (%s)", what, test.Expect, d.Verdict, d.Rule)
	}
	return ""
}
