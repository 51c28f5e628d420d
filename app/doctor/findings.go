package doctor

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gatehouse/app/config"
	"gatehouse/app/contract"
	"gatehouse/app/home"
	"gatehouse/app/team"
	"gatehouse/app/tools"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

// NoPolicyFile follows the path of a policy that has no file.
const NoPolicyFile = "does not exist, so it allows nothing"

// Finding is a row of `policy check --json`.
type Finding struct {
	Level   string `json:"level"` // "ok" or "error"
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
	// These are fields and not rows, so that a row's level alone tells whether the file is good.
	Warnings []policies.Warning `json:"warnings,omitempty"`
	Contract []contract.Section `json:"contract,omitempty"`
}

func (f Finding) String() string {
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message)
	case f.File != "":
		return f.File + ": " + f.Message
	}
	return f.Message
}

// CheckHome checks a workspace's policy, the service files, the settings and the team policy.
func CheckHome(h home.Home, workspace string) []Finding {
	rules, policyErr := config.LoadRules(h, workspace)
	findings := findingsOf(policyErr)
	if policyErr == nil {
		findings = runPolicyTests(h.Policy(workspace), rules)
	}
	_, servicesErr := config.LoadServices(h)
	_, settingsErr := config.LoadSettings(h)
	for _, f := range findingsOf(errors.Join(servicesErr, settingsErr)) {
		// A service that the policy names has been reported with it.
		if !slices.ContainsFunc(findings, func(other Finding) bool { return other.String() == f.String() }) {
			findings = append(findings, f)
		}
	}
	if status := config.LoadTeam(h); status.State == team.Closed {
		findings = append(findings, Finding{Level: "error", Message: status.Notice()})
	}
	return findings
}

// CheckFile checks a policy, a service, a settings file or a team policy, wherever it is.
func CheckFile(h home.Home, path string) []Finding {
	data, err := textfile.Read(path, policies.MaxFileSize)
	if err != nil {
		return findingsOf(err)
	}
	// Only this file is being checked. If it needs a broken service, it fails for the lack of it.
	services, _ := config.LoadServices(h)
	kind := kindOfFile(path, data)
	switch kind {
	case policies.ServiceKind:
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		_, err = policies.ParseService(name, path, data, func(base string) *policies.Service {
			if base == name {
				return policies.BuiltIn(base)
			}
			return services[base]
		})
	case policies.TeamKind:
		_, err = policies.ParseTeam(path, data)
	case policies.SettingsKind:
		_, err = policies.ParseSettings(path, data)
	default:
		var policy *policies.Policy
		if policy, err = policies.ParsePolicy(path, data); err == nil {
			return runPolicyTests(path, config.UnderTeam(h, policies.NewRules(policy, services)))
		}
	}
	if err != nil {
		return findingsOf(err)
	}
	return []Finding{{Level: "ok", File: path, Message: fmt.Sprintf("ok, as a %s file", kind)}}
}

// kindOfFile goes by where the file is, as loading would, and otherwise by what it holds.
func kindOfFile(path string, data []byte) policies.Kind {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	switch folder := filepath.Base(filepath.Dir(path)); {
	case filepath.Base(path) == team.PolicyFile && folder != "policies" && folder != "services":
		return policies.TeamKind
	case folder == "policies":
		return policies.PolicyKind
	case folder == "services":
		return policies.ServiceKind
	case filepath.Base(path) == "gatehouse.toml":
		return policies.SettingsKind
	}
	return policies.KindOf(data)
}

func runPolicyTests(path string, rules *policies.Rules) []Finding {
	warnings := rules.Local().Warnings(tools.Names())
	if failed := findingsOf(errors.Join(rules.Local().Test()...)); len(failed) > 0 {
		failed[0].Warnings = warnings // they may say why
		return failed
	}
	message := "ok"
	switch n := len(rules.Policy.Tests); {
	case rules.Policy.Hash == "":
		message = NoPolicyFile
	case n == 1:
		message = "ok, and its test passes"
	case n > 1:
		message = fmt.Sprintf("ok, and its %d tests pass", n)
	}
	return []Finding{{Level: "ok", File: path, Message: message, Warnings: warnings, Contract: contract.Of(rules)}}
}

func findingsOf(err error) (findings []Finding) {
	for _, fault := range config.Faults(err) {
		findings = append(findings, Finding{Level: "error", File: fault.File, Line: fault.Line, Column: fault.Column, Message: fault.Message})
	}
	return findings
}
