package tools

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

var listAccessTool = handle(newTool(Info{
	Name:  "list_access",
	Title: "See what the policy allows",
	Description: "Start here. Shows what you may reach: the network rules, the services with their known operations, the limits, and the dollars spent under each cap. " +
		"A rule is METHODS ORIGIN/PATH, where * is one path segment and ** the rest. deny beats ask, and ask beats allow. " +
		"A service's operation that is not among its reads is a write. " +
		"To explore an API, give service, query or both: matches then has each operation's parameters and what the policy decides.",
	Hints: Hints{ReadOnly: true, Idempotent: true},
},
	param{"service", text, optional, "Show only this service, and list its operations."},
	param{"query", text, optional, "English words to search rules and operations for, such as \"list orders\"."},
	param{"offset", number, optional, "The next_offset of the page before."},
), listAccess, nil)

const (
	// briefList is how much of each list of rules is shown unless the agent narrows
	// it, and the most patterns of one service that are ever shown as bare lists.
	briefList = 40
	// keychainWait keeps a locked keychain from holding up the listing.
	keychainWait = 2 * time.Second
)

type accessArgs struct {
	Service string `json:"service"`
	Query   string `json:"query"`
	Offset  int    `json:"offset"`
}

type access struct {
	Policy   string          `json:"policy"`
	Notice   string          `json:"notice,omitempty"`
	Team     *teamAccess     `json:"team,omitempty"`
	Network  *networkAccess  `json:"network,omitempty"`
	Services []serviceAccess `json:"services"`
	Programs []string        `json:"programs,omitempty"`
	Limits   map[string]any  `json:"limits,omitempty"`
	// Cost is in dollars.
	Cost *guard.Meters `json:"cost,omitempty"`
	// Omitted counts the rules and operations that `service` or `query` would show.
	Omitted int    `json:"omitted,omitempty"`
	Hint    string `json:"hint,omitempty"`
	*found
}

type ruleLists struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

type networkAccess struct {
	ruleLists
	Unlisted string   `json:"unlisted"`
	Internal []string `json:"internal,omitempty"`
}

type serviceAccess struct {
	Name      string   `json:"name"`
	Title     string   `json:"title"`
	Origins   []string `json:"origins"`
	Connected *bool    `json:"connected,omitempty"` // absent if the keychain did not say
	Reads     string   `json:"reads"`
	Writes    string   `json:"writes"`
	ruleLists
	Operations operations `json:"operations"`
	// Prices are in dollars a call, by pattern.
	Prices map[string]policies.Money `json:"prices,omitempty"`
}

type operations struct {
	Reads    []string `json:"reads,omitempty"`
	Writes   []string `json:"writes,omitempty"`
	EachTime []string `json:"each_time,omitempty"`
	Never    []string `json:"never,omitempty"`
	GraphQL  []string `json:"graphql,omitempty"`
}

func listAccess(ctx context.Context, env *Env, args accessArgs) Result {
	if args.Offset < 0 {
		return Failure(fault.New(fault.Invalid, "offset cannot be negative; give the next_offset of the page before, or leave it out"))
	}
	rules := env.Guard.Rules()
	policy := rules.Policy
	pick := &picker{words: strings.Fields(strings.ToLower(args.Query)), brief: args.Service == "" && strings.TrimSpace(args.Query) == ""}
	out := access{Policy: env.Workspace, Notice: env.Notice(), Services: []serviceAccess{}}

	names := slices.DeleteFunc(sortedKeys(policy.Services), func(name string) bool { return rules.Services[name] == nil })
	if args.Service == "" {
		network := policy.Network
		out.Network = &networkAccess{pick.rules(network.Allow, network.Ask, network.Deny), network.Unlisted.String(), network.Internal.Strings()}
		out.Programs = sortedKeys(policy.Programs)
		out.Limits, out.Cost = describeLimits(policy.Limits), env.Guard.Usage().Caps
	} else {
		if !slices.Contains(names, args.Service) {
			return Failure(fault.New(fault.NotFound, "this policy has no service named %.80q; it has %q", args.Service, names))
		}
		names = []string{args.Service}
	}

	ctx, cancel := context.WithTimeout(ctx, keychainWait)
	defer cancel()
	for _, name := range names {
		described := pick.service(rules.Services[name], policy.Services[name])
		if connected, err := env.Connected(ctx, name); err == nil {
			described.Connected = &connected
		}
		out.Services = append(out.Services, described)
	}
	out.Team = pick.team(rules, args.Service)
	if out.Omitted = pick.omitted; out.Omitted > 0 {
		out.Hint = "Call list_access with service, query or both to see what is omitted."
	}
	if !pick.brief {
		out.found = search(rules, names, args.Query, args.Offset)
	}
	return Success(out)
}

func describeLimits(limits policies.Limits) map[string]any {
	return map[string]any{
		"time": limits.Time.String(), "script_time": limits.ScriptTime.String(), "memory": limits.Memory.String(),
		"requests": limits.Requests, "bytes_in": limits.BytesIn.String(), "bytes_out": limits.BytesOut.String(),
		"response": limits.Response.String(),
	}
}

// picker chooses which entries of each list to show.
type picker struct {
	words   []string
	brief   bool
	omitted int
}

func (p *picker) service(service *policies.Service, granted policies.ServiceAccess) serviceAccess {
	return serviceAccess{
		Name: service.Name, Title: service.Title, Origins: service.Origins,
		Reads: granted.Reads.String(), Writes: granted.Writes.String(),
		ruleLists:  p.rules(granted.Allow, granted.Ask, granted.Deny),
		Operations: p.operations(service),
		Prices:     p.prices(granted.Prices),
	}
}

func (p *picker) prices(prices []policies.Price) map[string]policies.Money {
	picked := map[string]policies.Money{}
	for _, price := range prices {
		for _, pattern := range p.from(price.Operations) {
			picked[pattern] = max(picked[pattern], price.Amount)
		}
	}
	return picked
}

// operations leaves out lists that are long, since the start of one would
// mislead. A search pages through them.
func (p *picker) operations(service *policies.Service) operations {
	all := &picker{words: p.words}
	o := operations{
		Reads: all.from(service.Reads), Writes: all.from(service.Writes), EachTime: all.from(service.EachTime),
		Never: all.from(service.Never), GraphQL: all.from(service.GraphQL),
	}
	count := len(o.Reads) + len(o.Writes) + len(o.EachTime) + len(o.Never)
	if count <= briefList {
		return o
	}
	if p.brief {
		p.omitted += count
	}
	return operations{GraphQL: o.GraphQL}
}

func (p *picker) rules(allow, ask, deny policies.Patterns) ruleLists {
	return ruleLists{p.from(allow), p.from(ask), p.from(deny)}
}

func (p *picker) from(patterns policies.Patterns) []string {
	var picked []string
	for _, pattern := range patterns.Strings() {
		lower := strings.ToLower(pattern)
		switch {
		case slices.ContainsFunc(p.words, func(word string) bool { return !strings.Contains(lower, word) }):
		case p.brief && len(picked) == briefList:
			p.omitted++
		default:
			picked = append(picked, pattern)
		}
	}
	return picked
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
