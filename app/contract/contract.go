// Package contract says what a policy lets agents do, in words that need no knowledge of its file.
package contract

import (
	"maps"
	"slices"

	"gatehouse/internal/say"
	"gatehouse/policies"
)

// Section is one subject of a contract.
type Section struct {
	Title string `json:"title"`
	Terms []Term `json:"terms"`
}

// Term is one short statement.
type Term struct {
	// Verdict is what becomes of the action that Text names. It is nil if Text is a fact.
	Verdict *policies.Verdict
	Text    string
}

func fact(text string) Term { return Term{Text: text} }

func ruling(verdict policies.Verdict, action string) Term { return Term{&verdict, action} }

// Word is what a verdict means for the person.
func Word(verdict policies.Verdict) string {
	switch verdict {
	case policies.Allow:
		return say.Text("Allowed")
	case policies.Ask:
		return say.Text("Asks you")
	}
	return say.Text("Refused")
}

// Of words a policy's contract.
func Of(rules *policies.Rules) []Section {
	p := rules.Policy
	if rules.Team != nil && rules.Team.Closed != "" {
		return ceiling(rules.Team) // nothing else holds
	}
	return slices.Concat(ceiling(rules.Team), []Section{{say.Text("Websites"), websites(rules)}}, accounts(rules), []Section{
		{say.Text("Where private data may go"), flows(rules)},
		{say.Text("Files"), files(p)},
		{say.Text("Browser and tools"), tools(p)},
		{say.Text("Limits and caps"), limits(p)},
	})
}

func websites(rules *policies.Rules) []Term {
	n := rules.Policy.Network
	listed, rest := patterns(n.Allow, n.Ask, n.Deny, underTeam(rules, "")), say.Text("Any other request")
	if len(listed) == 0 {
		rest = say.Text("Any request to a website")
	}
	terms := slices.Concat(listed, []Term{ruling(n.Unlisted, rest)}, precedence(listed))
	if hosts := n.Internal.Strings(); len(hosts) > 0 {
		return append(terms, fact(say.Text("This computer and your private network are out of reach, except for %s.", list(hosts))))
	}
	return append(terms, fact(say.Text("This computer and your private network are out of reach.")))
}

func accounts(rules *policies.Rules) (sections []Section) {
	for _, name := range Accounts(rules) {
		access, title := rules.Policy.Services[name], say.Text("Account: %s", serviceTitle(rules, name))
		service := rules.Services[name]
		if service == nil {
			sections = append(sections, Section{title, []Term{fact(say.Text("No service has this name, so it cannot be used."))}})
			continue
		}
		var reads, writes leeway
		reads.most, writes.most = rules.TeamOnAccount(name)
		reads.least, writes.least = rules.TeamLeastOnAccount(name)
		terms := []Term{
			heldTo(reads, access.Reads, say.Text("Reading from the account")), heldTo(writes, access.Writes, say.Text("Changing or sending anything")),
		}
		if exceptions := patterns(access.Allow, access.Ask, access.Deny, underTeam(rules, name)); len(exceptions) > 0 {
			terms = slices.Concat(terms, []Term{fact(say.Text("With these exceptions:"))}, exceptions, precedence(exceptions))
		}
		if service.Never.Len() > 0 {
			terms = append(terms, fact(say.Text("Some of this service's operations are refused under any policy.")))
		}
		if len(access.Types) > 0 {
			terms = append(terms, fact(say.Text("Agents receive only replies of these types: %s.", list(access.Types))))
		}
		if len(access.Prices) > 0 {
			terms = append(terms, fact(say.Text("Some calls have a price, which counts toward the caps.")))
		}
		sections = append(sections, Section{title, terms})
	}
	var others []Term
	if logins := slices.Sorted(maps.Keys(rules.Policy.Logins)); len(logins) > 0 {
		others = append(others, fact(say.Text("The browser starts signed in with these saved logins: %s.", list(logins))))
	} else if len(sections) == 0 {
		others = append(others, fact(say.Text("Agents can use none of your accounts.")))
	}
	if others != nil {
		sections = append(sections, Section{say.Text("Accounts and saved logins"), others})
	}
	return sections
}

// Accounts lists, in order, the services that a policy names.
func Accounts(rules *policies.Rules) []string {
	return slices.Sorted(maps.Keys(rules.Policy.Services))
}

func serviceTitle(rules *policies.Rules, name string) string {
	return rules.Title(policies.Source{Kind: policies.FromService, Name: name})
}

func files(p *policies.Policy) []Term {
	terms := []Term{ruling(policies.Allow, say.Text("Reading a folder that you choose for a task"))}
	if p.Files.Input != "" {
		terms[0].Text = say.Text("Reading the folder %s, or another that you choose for a task", p.Files.Input)
	}
	if len(p.Downloads.Types) == 0 {
		terms = append(terms, ruling(policies.Deny, say.Text("Downloading files")))
	} else {
		terms = append(terms, ruling(policies.Allow, say.Text("Downloading files of up to %s: %s", say.Size(p.Downloads.MaxSize), list(p.Downloads.Types))))
	}
	export := say.Text("Saving results in the task's folder, or else in %s", p.Files.ExportTo)
	if p.Files.NamesExportTo {
		export = say.Text("Saving results in %s", p.Files.ExportTo)
	}
	terms = append(terms, ruling(p.Files.Export, export))
	if len(p.Downloads.Scan) > 0 {
		terms = append(terms, fact(say.Text("Each download is first checked by %s.", p.Downloads.Scan[0])))
	}
	return terms
}

func tools(p *policies.Policy) (terms []Term) {
	if p.Browser.PageLoad {
		terms = append(terms,
			ruling(policies.Allow, say.Text("A page loading what it needs from other sites")),
			ruling(policies.Allow, say.Text("A page sending to its own site, until the agent acts there or is signed in")))
	}
	unlessDenied := func(tool string, verdict policies.Verdict) policies.Verdict {
		if _, denied := p.Tools.Denies(tool); denied {
			return policies.Deny
		}
		return verdict
	}
	terms = append(terms,
		ruling(unlessDenied("browser_evaluate", p.Browser.Evaluate), say.Text("Running the agent's own code in a page")),
		ruling(unlessDenied("browser_file_upload", p.Browser.Uploads), say.Text("Uploading a file to a page")))
	if len(p.Programs) > 0 {
		terms = append(terms, ruling(policies.Allow, say.Text("Running these programs in the sandbox: %s", list(slices.Sorted(maps.Keys(p.Programs))))))
	}
	if len(p.Tools.Deny) > 0 {
		terms = append(terms, ruling(policies.Deny, say.Text("Using these tools: %s", list(p.Tools.Deny))))
	}
	switch p.Browser.Screenshots {
	case "approvals":
		terms = append(terms, fact(say.Text("A picture of the page is kept with each question.")))
	case "all":
		terms = append(terms, fact(say.Text("Pictures of the pages are kept.")))
	}
	return terms
}

func limits(p *policies.Policy) []Term {
	l := p.Limits
	return []Term{
		fact(say.Text("One task may spend %s, and all of this policy's tasks %s in 24 hours.", p.Cost.Task, p.Cost.Workspace)),
		fact(say.Text("A task lasts at most %s, and ends after %s without activity.", Duration(l.Time), Duration(l.Idle))),
		fact(say.Text("It may send %s, receive %s (%s in one reply) and keep %s of files.", say.Size(l.BytesOut), say.Size(l.BytesIn), say.Size(l.Response), say.Size(l.Disk))),
		fact(say.Text("Requests: at most %d. Open tabs: at most %d.", l.Requests, l.Tabs)),
		fact(say.Text("A script may run for %s, with %s of memory.", Duration(l.ScriptTime), say.Size(l.Memory))),
	}
}
