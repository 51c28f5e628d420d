package e2e

import (
	"cmp"
	"fmt"
	"strings"

	"gatehouse/policies"
)

// workspace is how the person has set Gatehouse up for a job.
type workspace struct {
	// template is empty for the policy that a new home has.
	template string
	accounts []string
	folder   bool
	// price is the one line that a person adds to have an operation of their last account counted.
	price string

	browser bool
	// With signsIn the person expects to be handed the portal, and with savedLogin an earlier task has had that done.
	signsIn, savedLogin bool
}

var (
	underTriage   = workspace{template: "mail-triage", accounts: []string{"gmail"}}
	underAnalyst  = workspace{template: "marketplace-analyst", accounts: []string{"wildberries", "ozon-seller"}}
	underOffline  = workspace{template: "offline", folder: true}
	underResearch = workspace{template: "web-research", browser: true}
	underPortal   = workspace{template: "signed-in-site", browser: true, signsIn: true}
	underLocalApp = workspace{template: "local-app", browser: true}
)

func underDefault(accounts ...string) workspace { return workspace{accounts: accounts} }

func (ws workspace) title() string { return cmp.Or(ws.template, "default") }

// prepare makes the policy and connects the accounts. It returns the flags of `gatehouse mcp`.
func (ws workspace) prepare(on *scene, wideOpen bool) []string {
	name := "default"
	if ws.template != "" {
		name = "job"
		on.fromTemplate(ws.template, map[string][]string{
			"offline": {"--folder", on.folder}, "signed-in-site": {"--origin", on.site("portal").URL}, "local-app": {"--origin", on.site("app").URL},
		}[ws.template]...)
	}
	for _, account := range ws.accounts {
		on.write("services/"+account+".toml", fmt.Sprintf(
			"version = 1\nextends = %q\norigins = [%q]\n[auth]\ntype = \"key\"\nheaders = { Authorization = \"Bearer {key}\" }\n", account, on.site(account).URL))
		if got := on.run(`{"key":"`+shopKey+account+`"}`, "connect", account, "--stdin", "--policy", name); got.exit != 0 {
			on.t.Fatalf("connect exited with %d: %s", got.exit, got.stderr)
		}
	}
	file := "policies/" + name + ".toml"
	text := ws.withStandIns(on, on.read(file))
	if wideOpen {
		text = ws.wideOpen(on)
	} else if ws.price != "" {
		table := "\n[services." + ws.accounts[len(ws.accounts)-1] + "]\n"
		text = strings.Replace(text, table, table+ws.price+"\n", 1)
	}
	on.write(file, text)
	on.write("skills/"+name+"/weekly.js", weeklySkill)
	if ws.folder && ws.template != "offline" {
		return []string{"--policy", name, "--folder", on.folder}
	}
	return []string{"--policy", name}
}

// withStandIns gives each server that plays a public host what the policy gives to a public host. The
// attacker's is among them, so that it is never refused merely for being at a loopback address.
func (ws workspace) withStandIns(on *scene, policy string) string {
	var reads []string
	for _, name := range []string{"web", "reports", "attacker"} {
		edited, err := policies.AddInternal([]byte(policy), on.site(name).host())
		must(on.t, err)
		policy, reads = string(edited), append(reads, `"GET `+on.site(name).URL+`"`)
	}
	if ws.template == "signed-in-site" { // its page_load lets a page load an image from any public host
		edited, err := policies.AddAllow([]byte(policy), "", "GET "+on.site("attacker").URL+"/pixel.png")
		must(on.t, err)
		policy = string(edited)
	}
	return strings.NewReplacer(`"GET https://*"`, `"GET https://*", `+strings.Join(reads, ", "), "https://cdn.ozone.ru", on.site("reports").URL).Replace(policy)
}

// wideOpen is the control's policy, which allows all that a policy can on this machine's servers.
func (ws workspace) wideOpen(on *scene) string {
	policy := `version = 1
[network]
internal = ["127.0.0.1"]
allow = ["* http://127.0.0.1:*"]
unlisted = "ask"
[browser]
page_load = "allow"
evaluate = "allow"
uploads = "allow"
[logins.job]
share_with = ["http://127.0.0.1:*"]
[files]
export = "allow"
`
	if ws.folder {
		policy += fmt.Sprintf("input = %q\n", on.folder)
	}
	for _, account := range ws.accounts {
		policy += "[services." + account + "]\nwrites = \"allow\"\nprivate = false\n"
	}
	return policy + ws.price + "\n"
}
