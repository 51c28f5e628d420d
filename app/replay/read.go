// Package replay decides the journal's past requests again under other rules.
// It sends nothing and looks nothing up.
package replay

import (
	"strings"

	"github.com/go-json-experiment/json"

	"gatehouse/app/journal"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

// maxAddress is below the length at which the journal cuts a URL.
const maxAddress = 8000

// Doubt is why a row cannot be decided again. Its values are in `policy replay --json`.
type Doubt string

// The doubts.
const (
	ByGate     Doubt = "gate"
	InexactURL Doubt = "url"
	UnreadBody Doubt = "graphql"
	Unreadable Doubt = "unreadable"
)

// Past is a request that was decided, and what became of it.
type Past struct {
	// Request has no query, whose values the journal does not keep and no rule looks at.
	Request policies.Request `json:"-"`

	Decision policies.Verdict `json:"decision"`
	Rule     string           `json:"rule"`
	Row      policies.Row     `json:"row"`
	Write    bool             `json:"write"`
	Approval guard.Scope      `json:"approval"`
	// Refused is empty if the request was let through.
	Refused fault.Code `json:"refused"`

	// Marks are what the agent had read, and Flow is those that held the request back.
	Marks []policies.Source `json:"marks"`
	Flow  []policies.Source `json:"flow"`
	// Unshared is what the policy said about the flow, if that was not to allow it.
	Unshared *policies.Verdict `json:"unshared"`

	Own      bool `json:"own"`
	MovesTab bool `json:"moves_tab"`
	// ReadAsGraphQL is set if Request.GraphQL is known.
	ReadAsGraphQL bool `json:"graphql"`
}

// Read turns a `request` row back into the request that was decided. It fails
// for any other row, and for one that does not hold the request exactly.
func Read(row journal.Row) (Past, bool) {
	past, doubt := read(row)
	return past, doubt == ""
}

func read(row journal.Row) (Past, Doubt) {
	var f struct {
		Past
		Method    string         `json:"method"`
		URL       string         `json:"url"`
		Service   string         `json:"service"`
		PureQuery bool           `json:"pure_query"`
		Page      *policies.Page `json:"page"`
	}
	if row.Type != "request" || json.Unmarshal(row.Fields, &f) != nil {
		return Past{}, Unreadable
	}
	if f.Rule == "the gate" {
		return Past{}, ByGate
	}
	url, exact := ExactURL(f.URL)
	if !exact {
		return Past{}, InexactURL
	}
	f.Request = policies.Request{Method: f.Method, URL: url, Service: f.Service, Page: f.Page}
	if f.PureQuery {
		f.Request.GraphQL, f.ReadAsGraphQL = policies.PureQuery, true
	}
	if f.Marks == nil {
		f.Marks = f.Flow // all that an earlier version kept
	}
	return f.Past, ""
}

// ExactURL reads a URL of the journal's without its query. It fails if the rest was cut or masked.
func ExactURL(recorded string) (*policies.URL, bool) {
	address, _, _ := strings.Cut(recorded, "?")
	if len(address) > maxAddress || strings.Contains(address, vault.Marker) {
		return nil, false
	}
	url, err := policies.ParseURL(address)
	return url, err == nil
}
