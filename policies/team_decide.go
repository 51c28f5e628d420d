package policies

// decideUnderTeam gives the stricter of the two decisions, and the team's if they
// are equally strict, since no local change would then help.
func (r *Rules) decideUnderTeam(req Request) Decision {
	d, ceiling := r.local.Decide(req), r.Team.Decide(req)
	if d.Verdict == Deny && ceiling.Verdict == Deny && !ceiling.Team {
		return d // it is malformed, about which the team has nothing to add
	}
	if ceiling.Write && !d.Write {
		// What the team calls a write must also pass the local rules on writes.
		req.write, req.GraphQL = true, MayMutate
		d = stricter(d, r.local.Decide(req))
	}
	if d.Row == RowPageLoad && !r.Policy.Browser.PageLoad && ceiling.Verdict != Deny && !ceiling.Listed {
		refused := r.Team.own(Decision{Rule: "browser.page_load", Row: RowOther, Quiet: true}, "no rule covers this request of the page's")
		ceiling = stricter(refused, ceiling)
	}
	if ceiling.Team && ceiling.Verdict != Allow {
		return stricter(ceiling, d)
	}
	return stricter(d, ceiling)
}

// Decide says what the team alone says about a request. It goes by method and
// URL, and never by the service that the request names.
func (t *Team) Decide(req Request) Decision {
	var d Decision
	switch {
	case t.Closed != "":
		d = t.closedDecision()
		d.Quiet = req.Page != nil && req.Page.Kind != Navigation && req.Page.Kind != Form
	case req.Page != nil:
		d = decidePage(req, t.decide)
	default:
		d = t.decide(req)
	}
	return d
}

func (t *Team) rules() *Rules { return &Rules{Policy: t.Policy, Services: t.Services} }

func (t *Team) decide(req Request) Decision {
	if d, malformed := checkRequest(req); malformed {
		return d
	}
	c, ok := t.newCall(req)
	if !ok {
		return tooManyReadings()
	}
	s, exact := t.serviceAt(req.URL)
	d := t.byNetwork(&c, exact)
	d.Write = c.mutation
	if s != nil {
		d = stricter(t.byService(&c, s), d)
	}
	d.OnceOnly = d.OnceOnly || c.mutation
	d.Internal = !t.Sets("network.internal") || t.Policy.Network.Internal.contains(req.URL)
	if !d.Internal && d.Verdict != Deny && spelledClass(req.URL) == Internal {
		return t.own(Decision{Rule: "network.internal", Write: d.Write}, "this is a private or loopback address that the team does not list")
	}
	return d
}

func (t *Team) newCall(req Request) (call, bool) {
	return newCall(req, t.endpoints(req.URL))
}

// endpoints are those of the service at u, if it has any.
func (t *Team) endpoints(u *URL) Patterns {
	if s, _ := t.serviceAt(u); s != nil {
		return s.GraphQL
	}
	return t.Policy.Network.GraphQL
}

// byNetwork applies [network]. To name a service is to list its origins.
func (t *Team) byNetwork(c *call, atService bool) Decision {
	n := &t.Policy.Network
	d, listed := c.byLists("network", n.Deny, n.Ask, n.Allow)
	why := listedWhy
	switch {
	case listed:
	case atService || n.Unlisted == Allow:
		d = c.heldBy("network", n.Ask, Decision{Verdict: Allow})
	default:
		d, why = t.unlisted(c), "none of the team's rules covers this request"
	}
	return t.ownUnlessAllowed(d, why)
}

const listedWhy = "a rule matches this request"

// heldBy makes a * in an ask list hold back a WebSocket that would otherwise pass, which byLists leaves to `unlisted`.
func (c *call) heldBy(key string, ask Patterns, d Decision) Decision {
	if p := c.restrictedBy(ask); p != nil && d.Verdict == Allow {
		return Decision{Verdict: Ask, Rule: key + ".ask: " + p.text, Listed: true}
	}
	return d
}

func (t *Team) unlisted(c *call) Decision {
	d := Decision{Verdict: t.Policy.Network.Unlisted, Rule: "network.unlisted"}
	if c.page == nil {
		return d
	}
	// A hand-over stands for the person's yes, which is not enough against an allow-list.
	seen, page := *c, *c.page
	page.HandOver = page.HandOver && d.Verdict == Ask
	seen.page = &page
	return t.rules().byTable(&seen, d)
}

func (t *Team) byService(c *call, s *Service) Decision {
	key, access := "services."+s.Name, t.Policy.Services[s.Name]
	write, eachTime := c.isWriteAt(s)
	d, listed := c.byNever(key, s)
	if !listed {
		d, listed = c.byLists(key, access.Deny, access.Ask, access.Allow)
	}
	why := listedWhy
	if !listed {
		d, why = Decision{Verdict: access.Writes, Rule: key + ".writes"}, "this is not one of the service's reads, so it is a write"
		// An odd spelling makes a write of a read, and must not take it past a stricter rule on reads.
		if mayRead := c.mutation || c.restrictedBy(s.Reads) != nil; !write || mayRead && access.Reads < access.Writes {
			d, why = Decision{Verdict: access.Reads, Rule: key + ".reads"}, "this reads from the service"
		}
		if d = c.heldBy(key, access.Ask, d); d.Listed {
			why = listedWhy
		}
	}
	d.Write, d.OnceOnly = write, eachTime
	return t.ownUnlessAllowed(d, why)
}

func (t *Team) ownUnlessAllowed(d Decision, why string) Decision {
	if d.Verdict == Allow {
		return d
	}
	return t.own(d, why)
}

func (t *Team) priceOf(req Request) Money {
	s, _ := t.serviceAt(req.URL)
	if s == nil {
		return 0
	}
	c, readable := t.newCall(req)
	return c.dearest(t.Policy.Services[s.Name].Prices, readable)
}
