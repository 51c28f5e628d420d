// Package policies reads policy, service and settings files, and decides
// requests by them. It opens no file and no connection.
package policies

import "fmt"

// Verdict is what a policy says about an action. The zero value denies.
type Verdict uint8

// The verdicts, from the strictest to the most permissive.
const (
	Deny Verdict = iota
	Ask
	Allow
)

var verdicts = map[string]Verdict{"deny": Deny, "ask": Ask, "allow": Allow}

func (v Verdict) String() string {
	switch v {
	case Allow:
		return "allow"
	case Ask:
		return "ask"
	default:
		return "deny"
	}
}

// MarshalText spells the verdict as files do.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads "allow", "ask" or "deny". Anything else is an error, and leaves Deny.
func (v *Verdict) UnmarshalText(text []byte) error {
	var ok bool
	if *v, ok = verdicts[string(text)]; !ok {
		return fmt.Errorf("%s is not allow, ask or deny", quote(string(text)))
	}
	return nil
}

// Operation is what a request holds, if it is read as GraphQL.
type Operation uint8

// The zero value is the cautious reading.
const (
	MayMutate Operation = iota // a mutation, or anything not known to be a pure query
	PureQuery
)

// Request is all that a decision rests on.
type Request struct {
	Method  string // upper case; "WS" for a WebSocket
	URL     *URL
	Service string // the service whose credential would go with it, if any
	// GraphQL matters only at a GraphQL endpoint: see Rules.IsGraphQL.
	GraphQL Operation
	// Page is set for a browser's request.
	Page *Page

	write bool // the team calls it a write, whatever the local service does
}

// Decision is a verdict with its grounds. The zero value denies.
type Decision struct {
	Verdict Verdict
	// Rule names what decided, as it stands in the file, for example
	// `network.deny: * https://shop.example.com/admin/**` or `services.shop.writes`.
	Rule string
	// Reason says why in plain words and, for a denial, what would change it.
	Reason string
	// Way is that last part alone, as a sentence, for a request in RowOther.
	Way string

	// Write is set unless the request is known only to read.
	Write bool
	// Listed is set if an `allow`, `ask` or `deny` pattern decided, rather than
	// `unlisted`, `reads` or `writes`.
	Listed bool
	// OnceOnly is set if no grant may cover the request: it is one of its
	// service's `each_time` operations, or it may be a GraphQL mutation.
	OnceOnly bool
	// Internal is set if the host may be at a private or loopback address.
	Internal bool
	// Row is set for a browser's request that no rule covers.
	Row Row
	// Quiet is set for a denial that a page meets in its ordinary running.
	Quiet bool
	// Team is set if the rule is the team's, which nothing local lifts.
	Team bool
}
