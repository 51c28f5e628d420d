package policies

import (
	"strings"

	"gatehouse/internal/textfile"
)

// Blank reports whether a file has only white space and comments.
func Blank(source []byte) bool {
	if text, err := textfile.Decode(source); err == nil {
		source = text
	}
	for line := range strings.Lines(string(source)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

// Holds reports whether a policy file still has a table, such as ["services", "shop"], that a
// rule is meant for. To write the rule into one that the person has taken away would bring
// back all that it allows by default. A file with errors is left for the edit to refuse.
func Holds(source []byte, table []string) bool {
	policy, err := ParsePolicy("the policy", source)
	named := true
	switch {
	case Blank(source):
		return false
	case err != nil || len(table) < 2:
	case table[0] == "logins":
		_, named = policy.Logins[table[1]]
	default:
		_, named = policy.Services[table[1]]
	}
	return named
}
