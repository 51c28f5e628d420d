package files

import (
	"cmp"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

const onlyTheAdmin = "that rule is the team's, and only its administrator can change it"

// whoseTypes returns the team's refusal of a name that its list lacks, and else the given one.
func (s *Space) whoseTypes(name string, refusal error) error {
	rules := s.guard.Rules()
	if rules.Team == nil || !rules.Team.Sets(ruleTypes) {
		return refusal
	}
	if _, err := namedType(name, rules.Team.Policy.Downloads.Types); err == nil {
		return refusal
	}
	_, ending := splitName(name)
	return refuse(policies.TeamPrefix+ruleTypes, fault.Denied, "%s files are not among those allowed (%s). Get it in one of those formats: %s",
		strings.ToLower(ending), cmp.Or(strings.Join(rules.Policy.Downloads.Types, ", "), "none"), onlyTheAdmin)
}
