package learn

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gatehouse/app/journal"
	"gatehouse/app/replay"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/vault"
)

const (
	// Past maxOperations, an allowed request is kept only if its shape is new.
	maxOperations = 10_000
	maxPath       = 1000
	maxTries      = 8
)

// group is the requests that one wildcard could join.
type group struct{ service, origin, method string }

type operationKey struct {
	group
	path string
}

// operation is all the requests that a rule cannot tell apart.
type operation struct {
	operationKey
	history
	tries []policies.Request

	spellable bool // a pattern can mean just this
	endpoint  bool // of GraphQL
	write     bool
	onceAsked bool // a read that no rule covered, and the person allowed
	takesData bool // it is the agent's, and not a page's own
	flowOnce  bool // the person let private data go with it, just once
	foreseen  bool // never tried, but held back by the old policy

	want   policies.Verdict
	denied bool // it needs a deny rule
}

func (op *operation) String() string { return op.method + " " + op.origin + op.path }

// verdict is the decision on the try that strays furthest from what is wanted.
func (op *operation) verdict(rules *policies.Rules) policies.Verdict {
	got := op.want
	for _, try := range op.tries {
		if v := rules.Decide(try).Verdict; v != op.want && (got == op.want || v > got) {
			got = v
		}
	}
	return got
}

func (l *lesson) readRequest(row journal.Row, f *fields) error {
	passed := f.Refused == ""
	past, ok := replay.Read(row)
	req := past.Request
	if !ok && !passed && f.Rule != "the gate" {
		// What is left of a masked or clipped address is enough to keep a * from covering it.
		u, err := policies.ParseURL(plain.Prefix(f.URL, 2*maxPath))
		req, ok = policies.Request{Method: f.Method, URL: u, Service: f.Service, Page: f.Page}, err == nil
	}
	if !ok || !l.knows(req.Service) || !spellable("GET", req.URL.Origin()) {
		if passed {
			l.note("Left out, as its whole address or its service is not known: " + f.Method + " " + f.URL)
		}
		return nil
	}
	l.readFlow(f, policies.Destination{URL: req.URL, Service: req.Service})
	if l.needsNoRule(req, f) {
		return nil
	}
	if err := l.keep(req, req.Method, f); err != nil || req.Page == nil || !passed {
		return err
	}
	for _, method := range req.Page.Overrides {
		if err := l.keep(req, method, f); err != nil {
			return err
		}
	}
	return nil
}

func (l *lesson) knows(service string) bool {
	if service == "" || l.old.Services[service] != nil {
		return true
	}
	builtIn := policies.BuiltIn(service)
	if builtIn != nil {
		l.old.Services[service] = builtIn
	}
	return builtIn != nil
}

func (l *lesson) needsNoRule(req policies.Request, f *fields) bool {
	allowed := f.Decision == policies.Allow.String()
	switch {
	case f.Refused != "" && allowed: // a limit stopped it, and no rule
		return true
	case req.Page == nil:
		return false
	case req.Page.Announces != "": // a preflight follows the request that it announces
		return true
	case !allowed:
		return false
	case f.Row == policies.RowPageLoad, !f.Write && l.pagesOnly != nil && l.pagesOnly.Decide(req).Row == policies.RowPageLoad:
		l.pageLoad = true
		return true
	}
	return f.Row == policies.RowHandOver
}

// newOperation files a request under the method as which rules see it.
func (l *lesson) newOperation(req policies.Request, method string, write bool) *operation {
	u := req.URL
	origin := strings.Replace(u.Origin(), u.Hostname(), strings.TrimSuffix(u.Hostname(), "."), 1)
	op := &operation{operationKey: operationKey{group{req.Service, origin, strings.ToUpper(method)}, u.Path()}, write: write}
	op.endpoint = l.old.IsGraphQL(req) || req.Service == "" && req.GraphQL == policies.PureQuery
	get := op.method == "GET" || op.method == "HEAD"
	switch {
	case op.method == "WS":
		op.path = ""
	case op.endpoint && req.GraphQL == policies.PureQuery, get && !op.endpoint:
		op.method = "GET"
	case get:
		op.method = "POST"
	}
	return op
}

func (l *lesson) keep(req policies.Request, method string, f *fields) error {
	fresh := l.newOperation(req, method, f.Write)
	op := l.operations[fresh.operationKey]
	if op == nil {
		op = fresh
		shape := op.service + " " + op.method + " " + op.origin + withoutIDs(op.path)
		if f.Decision == policies.Allow.String() && len(l.operations) >= maxOperations && l.shapes[shape] {
			return nil
		}
		op.spellable = len(op.path) <= maxPath && spellable(op.method, op.origin+op.path)
		if !op.spellable && f.Refused == "" {
			l.note("Left out, as no pattern can mean just this: " + f.Method + " " + f.URL)
			return nil
		}
		if len(l.operations) >= 2*maxOperations {
			return fmt.Errorf("it made over %d different requests, which no readable policy can list; learn from a shorter run", 2*maxOperations)
		}
		l.operations[op.operationKey] = op
		l.shapes[shape] = l.shapes[shape] || f.Decision == policies.Allow.String()
	}
	op.record(req, f)
	return nil
}

func (op *operation) record(req policies.Request, f *fields) {
	passed := f.Refused == ""
	switch {
	case !passed && len(f.Flow) > 0 && strings.HasSuffix(f.Rule, "share_with") && !f.Write:
		// share_with goes on refusing it, whatever the rules say.
	case passed && f.FlowApproval == "once":
		// Its share_with will ask no more, so its rule must.
		op.approved, op.flowOnce = true, true
	case passed && !f.Write && f.Rule == "network.unlisted":
		op.allowed, op.onceAsked = true, true
	default:
		op.add(f)
	}
	page := req.Page
	op.takesData = op.takesData || passed && (page == nil || page.Evaluated || page.Summoned || page.Kind != policies.Load || f.Own && f.Write)
	if len(op.tries) < maxTries && !slices.ContainsFunc(op.tries, func(try policies.Request) bool {
		return try.Method == req.Method && reflect.DeepEqual(try.Page, page)
	}) {
		op.tries = append(op.tries, req)
	}
}

// spellable reports whether a pattern can mean just this address, which the journal has whole.
func spellable(method, address string) bool {
	u, err := policies.ParseURL(address)
	if err != nil || strings.Contains(address, vault.Marker) || strings.Contains(address, "%20more%20bytes)") {
		return false
	}
	req := policies.Request{Method: method, URL: u}
	if method == "GET" && strings.HasPrefix(address, "ws") {
		req.Method = "WS"
	}
	_, ok := noRules.PatternFor(req)
	return ok
}

var noRules = policies.NewRules(nil, nil)

// settle says what each operation should get, and puts them in order.
func (l *lesson) settle() {
	order := func() {
		l.sorted = slices.SortedFunc(maps.Values(l.operations), func(a, b *operation) int {
			return cmp.Or(cmp.Compare(a.service, b.service), cmp.Compare(a.origin, b.origin), cmp.Compare(a.path, b.path), cmp.Compare(a.method, b.method))
		})
	}
	for _, op := range l.operations {
		op.want = op.history.verdict()
	}
	order()
	for _, r := range l.rules() {
		l.foresee(r)
	}
	order()
}

// foresee finds what a rule's wildcards would take in that the old policy, or the
// service's file, singles out: GET /orders/* must not allow GET /orders/purge.
func (l *lesson) foresee(r *rule) {
	if !strings.Contains(r.path, "*") {
		return
	}
	policy := l.old.Policy
	lists := []policies.Patterns{policy.Network.Deny, policy.Network.Ask}
	if s := l.old.Services[r.service]; s != nil {
		lists = append(lists, policy.Services[r.service].Deny, policy.Services[r.service].Ask, s.Writes, s.EachTime)
	}
	for _, list := range lists {
		for _, pattern := range list.Strings() {
			path := narrowed(r.path, pattern)
			u, err := policies.ParseURL(r.origin + strings.ReplaceAll(path, "*", "0"))
			key := operationKey{r.group, path}
			if err != nil || path == r.path || l.operations[key] != nil {
				continue
			}
			req := policies.Request{Method: r.method, URL: u, Service: r.service}
			if d := l.old.Decide(req); d.Verdict < r.verdict && (d.Listed || d.Write && !r.first.write || d.OnceOnly) {
				l.operations[key] = &operation{operationKey: key, tries: []policies.Request{req}, spellable: true, foreseen: true}
			}
		}
	}
}

// narrowed fills a path's wildcards with the names that a pattern has there, if the two fit.
func narrowed(path, pattern string) string {
	_, place, _ := strings.Cut(pattern, " ")
	if _, rest, ok := strings.Cut(place, "://"); ok {
		place = rest
	}
	segments, names := strings.Split(path, "/"), strings.Split(place, "/")
	for i := 1; i < min(len(segments), len(names)); i++ {
		switch {
		case names[i] == "*" || names[i] == "**" || strings.EqualFold(names[i], segments[i]):
		case segments[i] == "*" && names[i] != "":
			segments[i] = names[i]
		default:
			return path
		}
	}
	return strings.Join(segments, "/")
}
