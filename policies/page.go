package policies

// PageKind is how a browser came to make a request.
type PageKind string

// The kinds of a browser's request.
const (
	Beacon     PageKind = "beacon"     // also a ping or a report
	Navigation PageKind = "navigation" // of a whole tab
	Form       PageKind = "form"       // a submission that is not a GET, in any frame
	Load       PageKind = "load"       // anything else, a WebSocket included
)

// Page is what is known of a browser's request, beside its method and URL. The
// journal keeps it in this form, so that the decision can be made again.
type Page struct {
	Kind PageKind `json:"kind"`
	// Origin is that of the frame or worker that sends it, if that is known.
	Origin string `json:"origin,omitempty"`
	// Foreign is set if a site other than the URL's had a hand in the request:
	// it frames the sender, or redirected here.
	Foreign bool `json:"foreign,omitempty"`
	// SignedIn and Acted are about the URL's site.
	SignedIn bool `json:"signed_in,omitempty"`
	Acted    bool `json:"acted,omitempty"`
	// During is set while an action of the agent's runs, and Ask if that has `ask: true`.
	During bool `json:"during,omitempty"`
	Ask    bool `json:"ask,omitempty"`
	// Evaluated is set once the agent has run a script in this browser.
	Evaluated bool `json:"evaluated,omitempty"`
	// HandOver is set while the person has the tab, and Entered if the agent
	// has entered something in the sender since it loaded.
	HandOver bool `json:"hand_over,omitempty"`
	Entered  bool `json:"entered,omitempty"`
	// Summoned is set for a load from another site whose address may come from text
	// that the agent gave a page after it had read private data.
	Summoned bool `json:"summoned,omitempty"`
	// Announces is the method that a CORS preflight asks leave for.
	Announces string `json:"announces,omitempty"`
	// Overrides are the methods that a header or a field asks the server to act on.
	Overrides []string `json:"overrides,omitempty"`
}

// Row names the row of the browser's table that decided a request.
type Row string

// The rows. Their names are in the journal.
const (
	RowBeacon     Row = "beacon"
	RowNavigation Row = "navigation"
	RowPageLoad   Row = "page_load"
	RowAction     Row = "action"
	RowOther      Row = "other"
	RowHandOver   Row = "hand_over"
	RowSummoned   Row = "summoned" // refused for where data may go, after the table or a rule let it by
)

// decidePage decides a browser's request as each method that it may act as.
func decidePage(req Request, decide func(Request) Decision) Decision {
	page := req.Page
	decideAs := func(req Request, method string) Decision {
		req.Method = method
		return decide(req)
	}
	d := decideAs(req, req.Method)
	if page.Announces != "" && (d.Verdict != Deny || !d.Listed) {
		// A preflight has no body, so the request that it announces may yet be a query.
		req.GraphQL = MayMutate
		d = decideAs(req, page.Announces)
		req.GraphQL = PureQuery
		if query := decideAs(req, page.Announces); query.Verdict > d.Verdict {
			d = query
		}
		if d.Write = false; d.Verdict == Ask {
			d.Verdict, d.Reason = Allow, "it is the preflight of a request about which the person will be asked"
		}
	}
	for _, method := range page.Overrides {
		other := decideAs(req, method)
		write := d.Write || other.Write
		if other.Verdict < d.Verdict {
			d = other
		}
		// A rule made from the request's own method would not cover the other.
		d.Write, d.OnceOnly = write, true
	}
	d.Quiet = d.Verdict == Deny && page.Kind != Navigation && page.Kind != Form
	return d
}

// pageCall is a browser's request as the table sees it.
type pageCall struct {
	*Page
	get, ownSite, captcha bool
	// An internal host is not public, and is near only to a page of its site that is internal too.
	public, near bool
}

func (r *Rules) newPageCall(c *call) pageCall {
	internal := r.Policy.Network.Internal
	sender, err := ParseURL(c.page.Origin)
	p := pageCall{Page: c.page, get: isGet(c.method), ownSite: err == nil && sender.Site() == c.url.Site(), public: !internal.contains(c.url)}
	p.near = p.public || p.ownSite && internal.contains(sender)
	p.captcha = p.public && captchas().surely(c.method, &c.target) != nil
	return p
}

func (p pageCall) passesInHandOver() bool {
	return p.HandOver && (p.captcha || p.get && p.public || !p.get && p.near && !p.Entered)
}

func (p pageCall) isPageLoad() bool {
	switch {
	case p.Evaluated:
		return false
	case p.captcha:
		return true
	case p.get:
		return p.public && (!p.SignedIn || p.ownSite && !p.Foreign)
	}
	return p.ownSite && p.near && !p.SignedIn && !p.Acted
}

// byTable decides a browser's request that no rule covers. A person who is asked
// about every tracker learns to say yes, so most get no question.
func (r *Rules) byTable(c *call, unlisted Decision) Decision {
	p := r.newPageCall(c)
	ownWrite := !p.get && p.ownSite
	switch {
	case p.Kind == Beacon:
		return Decision{Row: RowBeacon, Rule: unlisted.Rule, Reason: "no rule covers this beacon, ping or report"}
	case p.passesInHandOver():
		return Decision{Verdict: Allow, Row: RowHandOver, Rule: "the hand-over", Reason: "the person has the page"}
	case p.Kind == Navigation || p.Kind == Form:
		unlisted.Row = RowNavigation
	case p.HandOver && ownWrite:
		unlisted.Row = RowHandOver
	case r.Policy.Browser.PageLoad && p.isPageLoad():
		return Decision{Verdict: Allow, Row: RowPageLoad, Rule: "browser.page_load", Reason: "it is part of loading a page"}
	case ownWrite && p.During && (p.SignedIn || p.Ask):
		unlisted.Row = RowAction
	default:
		// It spells out no rule, since the address may be a tracker's or an attacker's.
		way := "the task needs such a request, the person can add a rule to network.allow"
		if ownWrite && unlisted.Verdict == Ask {
			way = "your action needs a write to the page's own site, do it again with `ask: true`, and the person is asked"
		}
		return Decision{Row: RowOther, Rule: unlisted.Rule, Reason: "no rule covers this request of the page's; if " + way, Way: "If " + way + "."}
	}
	return unlisted
}
