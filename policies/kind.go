package policies

import "slices"

// Kind is a kind of file that this package reads.
type Kind string

// The kinds of file.
const (
	PolicyKind   Kind = "policy"
	ServiceKind  Kind = "service"
	SettingsKind Kind = "settings"
	TeamKind     Kind = "team"
)

// KindOf guesses a file's kind from its keys. In doubt it is a policy.
func KindOf(data []byte) Kind {
	top, err := openDocument("", data)
	if err != nil {
		return PolicyKind
	}
	if top.has("serial") {
		return TeamKind
	}
	if slices.ContainsFunc([]string{"origins", "extends", "auth"}, top.has) {
		return ServiceKind
	}
	if top.has("model") || top.has("journal") || top.has("window") || len(top.table("ask").keys) > 0 ||
		top.table("network").has("proxy") || slices.ContainsFunc([]string{"global", "ledger", "member", "fleet"}, top.table("cost").has) ||
		top.table("browser").has("path") {
		return SettingsKind
	}
	return PolicyKind
}
