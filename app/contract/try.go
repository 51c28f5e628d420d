package contract

import (
	"slices"
	"strings"

	"gatehouse/policies"
)

// Methods lists those that people commonly try.
func Methods() []string { return []string{"GET", "POST", "PUT", "PATCH", "DELETE", "WS"} }

// Try explains a request as a person types it: the address may lack its scheme, or begin
// with a method, which then counts.
func Try(rules *policies.Rules, method, address, service string) policies.Explanation {
	address = strings.TrimSpace(address)
	if word, rest, found := strings.Cut(address, " "); found && slices.Contains(Methods(), strings.ToUpper(word)) {
		method, address = strings.ToUpper(word), strings.TrimSpace(rest)
	}
	start, _, _ := strings.Cut(address, "/")
	switch {
	case start == "", strings.HasPrefix(address[len(start)-1:], "://"):
	case service != "" && !strings.ContainsAny(start, ".:"):
		address = "/" + address
	case method == "WS":
		address = "wss://" + address
	default:
		address = "https://" + address
	}
	return rules.Explain(method, address, service)
}
