package skills

import (
	"strings"
	"testing"

	"gatehouse/policies"
)

func TestEachStarterSkillIsWholeAndSaysWhatItTakes(t *testing.T) {
	names := starterNames()
	if len(names) == 0 {
		t.Fatal("no skill is built in")
	}
	for _, name := range names {
		service, _, _ := strings.Cut(name, ".")
		policy := &policies.Policy{Services: map[string]policies.ServiceAccess{service: {}, "second": {}}}
		rules := policies.NewRules(policy, map[string]*policies.Service{service: policies.BuiltIn(service), "second": {Extends: service}})
		skill, err := Shelf{}.Find(rules, name)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, part := range []string{"input: {", "Returns {", "; " + service + " by default."} {
			if !strings.Contains(skill.Description, part) {
				t.Errorf("the description of %s lacks %q: %s", name, part, skill.Description)
			}
		}
	}
}
