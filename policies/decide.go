package policies

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

// call is a request as the rules see it.
type call struct {
	target
	sentAs   string // the request's own method
	method   string // GET for a pure GraphQL query, POST for a mutation sent by GET, and else sentAs
	query    bool   // a pure query, at what is surely a GraphQL endpoint
	mutation bool   // anything else, at what may be one
	write    bool   // the team calls it a write
	page     *Page
}

// newCall fails if the path has too many readings.
func (r *Rules) newCall(req Request) (call, bool) { return newCall(req, r.endpoints(req.Service)) }

func newCall(req Request, endpoints Patterns) (c call, ok bool) {
	if c.target, ok = newTarget(req.URL); !ok {
		return c, false
	}
	c.sentAs = strings.ToUpper(req.Method)
	c.method, c.page, c.write = c.sentAs, req.Page, req.write
	if endpoints.possibly("POST", &c.target) == nil {
		return c, true
	}
	c.query = req.GraphQL == PureQuery && (isGet(c.sentAs) || c.sentAs == "POST") && endpoints.surely("POST", &c.target) != nil
	c.mutation = !c.query
	if c.query {
		c.method = "GET"
	} else if isGet(c.sentAs) {
		c.method = "POST"
	}
	return c, true
}

func isGet(method string) bool { return method == "GET" || method == "HEAD" }

// restrictedBy returns a pattern of the list that may mean this call, or nil.
func (c *call) restrictedBy(list Patterns) *pattern {
	p := list.possibly(c.method, &c.target)
	if p == nil && c.mutation {
		return list.possibly(c.sentAs, &c.target)
	}
	return p
}

// Decide says what the rules say about a request. It looks nothing up.
func (r *Rules) Decide(req Request) Decision {
	switch {
	case r != nil && r.Team != nil:
		return r.decideUnderTeam(req)
	case r != nil && r.pending != nil:
		return stricter(r.approved.Decide(req), r.pending.Decide(req))
	case req.Page != nil:
		return decidePage(req, r.decide)
	}
	return r.decide(req)
}

// checkRequest refuses what no rule could be matched against.
func checkRequest(req Request) (d Decision, malformed bool) {
	switch {
	case req.URL == nil:
		return refusal("url", "the request has no URL"), true
	case !httpguts.ValidHeaderFieldName(req.Method): // a method is the same kind of token
		return refusal("method", quote(req.Method)+" is not an HTTP method"), true
	case strings.EqualFold(req.Method, methodWS) != req.URL.isWebSocket():
		return refusal("method", "the method WS goes with wss:// and ws:// URLs, and every other with https:// and http://"), true
	}
	return Decision{}, false
}

func tooManyReadings() Decision {
	return refusal("url", "servers could read this path in too many ways to check; spell it more plainly")
}

func (r *Rules) decide(req Request) Decision {
	if r == nil || r.Policy == nil {
		return refusal("policy", "no policy is loaded")
	}
	if d, malformed := checkRequest(req); malformed {
		return d
	}
	c, ok := r.newCall(req)
	if !ok {
		return tooManyReadings()
	}
	var d Decision
	if req.Service == "" {
		d = r.decideNetwork(&c)
	} else {
		d = r.decideService(&c, req.Service)
	}
	d.OnceOnly = d.OnceOnly || c.mutation
	return d
}

func refusal(rule, reason string) Decision {
	return Decision{Rule: rule, Reason: reason, Write: true}
}

func (r *Rules) decideNetwork(c *call) Decision {
	network := &r.Policy.Network
	d, ok := c.byLists("network", network.Deny, network.Ask, network.Allow)
	if !ok {
		d = Decision{Verdict: Ask, Rule: "network.unlisted", Reason: "no rule covers this request, so the person is asked"}
		if network.Unlisted != Ask {
			d.Verdict, d.Reason = Deny, "no rule covers this request"+c.advice("network")
		}
		if c.page != nil {
			d = r.byTable(c, d)
		}
	}
	d.Write = !isGet(c.method)
	return r.checkAddress(c.url, d)
}

func (r *Rules) decideService(c *call, name string) Decision {
	key := "services." + name
	s := r.Services[name]
	if s == nil {
		return refusal("services", fmt.Sprintf("there is no service %s; %s", quote(name), r.usableServices()))
	}
	access, named := r.Policy.Services[name]
	if !named {
		return refusal(key, fmt.Sprintf("this policy does not name the service %s; to use it, the person can add [%s] to the policy", name, key))
	}
	write, eachTime := c.isWriteAt(s)
	d, ok := c.byServiceFile(key, s)
	if !ok {
		d, ok = c.byLists("network", r.Policy.Network.Deny, Patterns{}, Patterns{})
	}
	if !ok {
		d, ok = c.byLists(key, access.Deny, access.Ask, access.Allow)
	}
	if !ok {
		d = c.byKind(key, access, write)
	}
	d.Write, d.OnceOnly = write, eachTime
	return r.checkAddress(c.url, d)
}

func (c *call) isWriteAt(s *Service) (write, eachTime bool) {
	eachTime = c.restrictedBy(s.EachTime) != nil
	return eachTime || c.write || c.mutation || c.restrictedBy(s.Writes) != nil ||
		!c.query && s.Reads.surely(c.method, &c.target) == nil, eachTime
}

// byServiceFile makes the refusals that no policy can lift.
func (c *call) byServiceFile(key string, s *Service) (Decision, bool) {
	if c.mayBe(s.Auth.TokenURL) {
		return refusal(key+".token_url", "a service's token URL is refused under any policy"), true
	}
	if !slices.Contains(s.Origins, c.url.origin) {
		return refusal(key+".origins", "this service's credential goes only to "+strings.Join(s.Origins, ", ")), true
	}
	return c.byNever(key, s)
}

func (c *call) byNever(key string, s *Service) (Decision, bool) {
	for _, method := range []string{c.sentAs, c.method} {
		if p := s.Never.possibly(method, &c.target); p != nil {
			return refusal(key+".never: "+p.text, "the service's file refuses this operation under any policy"), true
		}
	}
	return Decision{}, false
}

// mayBe reports whether some reading of the call's URL is rawURL, queries aside.
func (c *call) mayBe(rawURL string) bool {
	if rawURL == "" {
		return false
	}
	u, err := ParseURL(rawURL)
	if err != nil || u.name() != c.url.name() || u.port != c.url.port {
		return false
	}
	segments := foldedSegments(u.path)
	return slices.ContainsFunc(c.readings, func(reading []string) bool { return slices.Equal(reading, segments) })
}

// byLists decides by the strictest list that matches, if any does.
func (c *call) byLists(key string, deny, ask, allow Patterns) (Decision, bool) {
	listed := func(v Verdict, p *pattern, reason string) (Decision, bool) {
		return Decision{Verdict: v, Rule: key + "." + v.String() + ": " + p.text, Reason: reason, Listed: true}, true
	}
	if p := c.restrictedBy(deny); p != nil {
		return listed(Deny, p, "a deny rule matches this request, and only removing that rule would change it")
	}
	allowed := allow.surely(c.method, &c.target)
	asked := c.restrictedBy(ask)
	if c.method == methodWS && allowed == nil {
		asked = ask.surely(c.method, &c.target) // a * may hold a WebSocket back, but never opens the way to one
	}
	if asked != nil {
		return listed(Ask, asked, "an ask rule matches this request, so the person is asked")
	}
	if allowed != nil {
		return listed(Allow, allowed, "an allow rule matches this request")
	}
	return Decision{}, false
}

func (c *call) byKind(key string, access ServiceAccess, write bool) Decision {
	d := Decision{Verdict: access.Reads, Rule: key + ".reads", Reason: "this is one of the service's reads"}
	if write {
		d = Decision{Verdict: access.Writes, Rule: key + ".writes", Reason: "this is not one of the service's reads, so it is a write"}
	}
	switch d.Verdict {
	case Allow:
		d.Reason += ", which the policy allows"
	case Ask:
		d.Reason += ", about which the person is asked"
	default:
		d.Reason += ", which the policy denies" + c.advice(key)
	}
	return d
}

func (c *call) advice(key string) string {
	if text, ok := c.narrowestPattern(); ok {
		return fmt.Sprintf("; to allow it, the person can add %q to %s.allow", text, key)
	}
	return "; to allow it, the person can add a rule to " + key + ".allow"
}

// spelledClass is the class of address that a host's very spelling shows.
func spelledClass(u *URL) AddressClass {
	switch {
	case u.addr.Is4In6():
		// No server needs to be named by an IPv4-mapped address, and it would slip past rules on the plain one.
		return Forbidden
	case u.addr.IsValid():
		return ClassifyAddress(u.addr)
	case isLocalhost(u.name()):
		return Internal
	}
	return Public
}

// checkAddress overrules d if the host's very spelling shows that it is out of bounds.
func (r *Rules) checkAddress(u *URL, d Decision) Decision {
	class := spelledClass(u)
	d.Internal = class != Forbidden && r.Policy.Network.Internal.contains(u)
	if class == Public || d.Internal || d.Verdict == Deny && d.Rule != "network.unlisted" {
		return d
	}
	refused := Decision{Rule: "address", Write: d.Write, OnceOnly: d.OnceOnly}
	refused.Reason = u.host + " is a link-local, reserved or other special-purpose address, which no policy can open"
	if class == Internal {
		refused.Rule = "network.internal"
		refused.Reason = fmt.Sprintf("%s is a private or loopback address; to reach it, the person can add %q to network.internal",
			u.host, site{u.name(), u.port}.spell(anyPort))
		if !strings.HasPrefix(d.Rule, "services.") {
			refused.Reason += localAppAdvice(u)
		}
	}
	return refused
}

var plainOrigin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://([a-z0-9.-]{1,64}|\[::1\])(:[0-9]+)?$`) })

// localAppAdvice is a command that a person may paste, so it takes no origin that a shell could act on.
func localAppAdvice(u *URL) string {
	origin := u.origin
	if !u.isLoopback() || !plainOrigin().MatchString(origin) {
		return ""
	}
	if strings.Contains(origin, "[") {
		origin = `"` + origin + `"`
	}
	return ", or give an app that they are building a policy of its own: gatehouse policy new dev --template local-app --origin " + origin
}
