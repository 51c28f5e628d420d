package timeline

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"gatehouse/app/journal"
	"gatehouse/app/replay"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Remedy is what can be done about a refusal.
type Remedy struct {
	// Advice says what the addition would allow, or why none is offered.
	Advice string
	// Addition is what Edit adds to the policy, as it is written there. Both may be empty.
	Addition string
	// Edit fails unless the edited policy does decide otherwise.
	Edit func(source []byte) ([]byte, error)
	// Undo names the person's own refusals, if that is what this was.
	Undo []string
	// Connect is set if what is missing is an account.
	Connect bool
}

// RemedyFor judges a refused step's row by today's rules, which must hold every known service.
func RemedyFor(row journal.Row, rules *policies.Rules) Remedy {
	f := decode(row)
	remedy := f.remedy(row, rules)
	remedy.Undo = f.Undo
	return remedy
}

func (f *fields) remedy(row journal.Row, rules *policies.Rules) Remedy {
	switch {
	case f.Refused == fault.NotConnected:
		return Remedy{Advice: say.Text("This account is not connected."), Connect: true}
	case f.Refused == fault.Limit && f.Method == "" && policies.IsTeamRule(f.Rule):
		return teams(f.Rule)
	case f.Refused == fault.Limit:
		return Remedy{Advice: say.Text("The task reached a limit or a cap. No rule lifts that; the policy sets the figures.")}
	case !f.Refused.Refusal(), f.Rule == ruleGate:
		return Remedy{Advice: say.Text("This could not be sent as it was written. No rule would change that.")}
	}
	url, exact := replay.ExactURL(cmp.Or(f.To, f.URL))
	if f.Method == "" && (f.To == "" || len(f.held()) == 0) {
		if policies.IsTeamRule(f.Rule) {
			return teams(f.Rule)
		}
		return Remedy{Advice: say.Text("A setting of the policy decides this, not a rule for one address.")}
	}
	past, known := replay.Read(row)
	if !exact || f.Method != "" && !known {
		return inexact()
	}
	request := past.Request
	decision := policies.Decision{Verdict: policies.Allow}
	if f.Method != "" {
		decision = rules.Decide(request)
	}
	if decision.Team {
		return teams(decision.Rule)
	}
	// As in a question, leave for a flow is given apart from leave for the request.
	if decision.Verdict != policies.Deny {
		for _, source := range f.held() {
			if to := (policies.Destination{URL: url, Service: f.Service}); !rules.MayFlow(source, to) {
				return share(rules, source, to)
			}
		}
	}
	return f.allow(rules, request, decision)
}

func teams(rule string) Remedy {
	return Remedy{Advice: say.Text("This rule is your team's, and only its administrator can change it: %s", rule)}
}

func inexact() Remedy {
	return Remedy{Advice: say.Text("No rule could mean just this address: it has a * or a secret in it, or is too long.")}
}

func (f *fields) allow(rules *policies.Rules, request policies.Request, decision policies.Decision) Remedy {
	if decision.Rule == "services."+f.Service {
		return addService(rules, request)
	}
	if why := f.obstacle(rules, request, decision); why != "" {
		return Remedy{Advice: why}
	}
	pattern, ok := rules.PatternFor(request)
	if !ok {
		return inexact()
	}
	table := []string{"network"}
	if f.Service != "" {
		table = []string{"services", f.Service}
	}
	return Remedy{
		Advice:   say.Text("Every agent under this policy could then send this request without asking you, with any content."),
		Addition: fmt.Sprintf("[%s]\nallow = [%q]", strings.Join(table, "."), pattern),
		Edit: verified(rules, table, func(source []byte) ([]byte, error) { return policies.AddAllow(source, f.Service, pattern) },
			func(after *policies.Rules) bool { return after.Decide(request).Verdict == policies.Allow }),
	}
}

// obstacle says why no allow rule is offered, or is "". The guard offers none in the same cases.
func (f *fields) obstacle(rules *policies.Rules, request policies.Request, decision policies.Decision) string {
	key, _, _ := strings.Cut(decision.Rule, ":")
	switch {
	case decision.Verdict == policies.Allow:
		return say.Text("The policy allows this now.")
	case decision.Listed:
		return say.Text("This rule of the policy outranks any rule that allows: %s", decision.Rule)
	case key == "network.internal":
		return say.Text("This address is on your computer or your own network. To open it, list it under network.internal in the policy.")
	case !strings.HasSuffix(key, ".unlisted") && !strings.HasSuffix(key, ".reads") && !strings.HasSuffix(key, ".writes"):
		return say.Text("No policy can allow this: %s", decision.Rule)
	case decision.OnceOnly && rules.IsGraphQL(request):
		return say.Text("One GraphQL address serves every kind of change, so a rule for it would allow them all.")
	case decision.OnceOnly:
		return say.Text("This operation is sensitive, and needs your approval each time.")
	case f.BodyBinary:
		return say.Text("Its content could not be shown to you, so no rule is made from it.")
	}
	return ""
}

func addService(rules *policies.Rules, request policies.Request) Remedy {
	return Remedy{
		Advice:   say.Text("Every agent under this policy could then read your %s account. You would still be asked about writes.", rules.Services[request.Service].Title),
		Addition: "[services." + request.Service + "]",
		Edit: verified(rules, nil, func(source []byte) ([]byte, error) { return policies.AddService(source, request.Service) },
			func(after *policies.Rules) bool { return after.Decide(request).Verdict != policies.Deny }),
	}
}

func share(rules *policies.Rules, from policies.Source, to policies.Destination) Remedy {
	if ceiling := rules.TeamFlow(from, to); ceiling.Team {
		return teams(ceiling.Rule)
	}
	table, entries := rules.SharingTable(from), to.ShareWith()
	if table == nil {
		return Remedy{Advice: say.Text("The agent had read data from %s, which this policy cannot share.", rules.Title(from))}
	}
	add := func(source []byte) (_ []byte, err error) {
		for _, entry := range entries {
			if source, err = policies.AddShareWithIn(source, table, entry); err != nil {
				return nil, err
			}
		}
		return source, nil
	}
	return Remedy{
		Advice:   say.Text("Any data from %s could then go to %s without your being asked about it.", rules.Title(from), rules.DestinationTitle(to)),
		Addition: fmt.Sprintf("[%s]\nshare_with = [\"%s\"]", strings.Join(table, "."), strings.Join(entries, `", "`)),
		Edit:     verified(rules, table, add, func(after *policies.Rules) bool { return after.MayFlow(from, to) }),
	}
}

// verified makes an edit only within a table that is still there, and only if it works.
func verified(rules *policies.Rules, table []string, edit func([]byte) ([]byte, error), works func(*policies.Rules) bool) func([]byte) ([]byte, error) {
	return func(source []byte) ([]byte, error) {
		if !policies.Holds(source, table) {
			return nil, errors.New(say.Text("The policy, or the account that this is about, has been taken away. A rule would bring it back, so none is added."))
		}
		edited, err := edit(source)
		if err != nil {
			return nil, err
		}
		policy, err := policies.ParsePolicy("the policy", edited)
		if err != nil {
			return nil, err
		}
		after := policies.NewRules(policy, rules.Services).Under(rules.Team)
		if !works(after) {
			return nil, errors.New(say.Text("Adding a rule would not be enough: something else in the policy refuses this too."))
		}
		return edited, errors.Join(after.Test()...)
	}
}
