package files

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const ruleExport = "files.export"

// obeyedNames are files of the download types that editors, build tools and agents act on.
var obeyedNames = []string{
	"package.json", "composer.json", "deno.json", "devcontainer.json", "cmakelists.txt", "requirements.txt",
	"requirements-dev.txt", "constraints.txt", "package-lock.json", "tsconfig.json",
	"agents.md", "claude.md", "claude.local.md", "gemini.md", "skill.md", "mcp.json", "opencode.json",
}

// Export copies files to the person's folder, if the policy or the person allows
// those very bytes. Each arrives whole or not at all. Only a file of out/ may
// replace one, of which a backup is kept.
func (s *Space) Export(ctx context.Context, paths []string) ([]guard.ShownFile, error) {
	policy := s.policy()
	dir, err := s.exportDir(policy)
	if err != nil {
		return nil, err
	}
	planned, err := s.plan(ctx, dir, paths)
	if err != nil {
		return nil, err
	}
	decision := s.decide(planned, policy)
	permit, err := s.guard.Authorize(ctx, guard.Action{Use: &guard.Use{
		Tool: "file_export", Kind: guard.KindExport, Decision: decision, Summary: planned.summary(), Subject: planned.dir, Files: planned.shown(), Detail: planned.detail(),
	}})
	if fault.Is(err, fault.Denied) && decision.Verdict == policies.Ask && !s.reopened && s.policy().Files.Export != policies.Deny {
		return nil, unattended(err, policy, s.guard.Rules().Judge(decision))
	} else if err != nil {
		return nil, err
	}
	now := s.policy()
	if dirNow, _ := s.exportDir(now); dirNow != dir || s.decide(planned, now).Verdict != decision.Verdict {
		err = fault.New(fault.Denied, "nothing was exported, because [files] in the policy changed meanwhile, or the folder did; try again")
	} else {
		err = s.deliver(ctx, planned)
	}
	permit.Finish(guard.Outcome{Err: err})
	if err != nil {
		return nil, err
	}
	return planned.shown(), nil
}

// unattended adds the ways on to the denial of an export that nobody could be asked about.
func unattended(err error, policy *policies.Policy, decision policies.Decision) error {
	advice := `To allow it unasked, the person can set export = "allow" under [files]`
	if decision.Team {
		advice = "Here " + onlyTheAdmin
	} else if policy.Files.Export == policies.Allow {
		advice = "Here " + decision.Reason
	}
	return fault.New(fault.Denied, "%s. %s. The files are kept, and `gatehouse export` offers them for review", fault.From(err, fault.Denied).Message, advice)
}

func (s *Space) decide(e *export, policy *policies.Policy) policies.Decision {
	decision := policies.Decision{Verdict: policy.Files.Export, Rule: ruleExport, Write: true}
	switch {
	case decision.Verdict == policies.Ask, decision.Verdict == policies.Allow && s.reopened:
		decision.Verdict, decision.Reason = policies.Ask, "files leave a task only with the person's approval"
	case decision.Verdict == policies.Allow:
		decision.Reason = "these are new files of the download types"
		for _, file := range e.files {
			if why := file.needsReview(policy.Downloads.Types); why != "" {
				decision.Verdict, decision.Reason = policies.Ask, `"allow" covers only new files of the download types, and one of these `+why
			}
		}
	default:
		decision.Reason = "the policy lets no file leave a task. Tell the person which files you have"
	}
	return decision
}

// needsReview says why export = "allow" does not cover a file, or is "".
func (f *outgoing) needsReview(types []string) string {
	name := path.Base(f.name)
	if stem, ending := splitName(name); strings.EqualFold(ending, ".md") && !slices.Contains(types, "md") {
		name = stem + ".txt"
	}
	switch judged, err := judge(name, f.content, types); {
	case f.Backup != "":
		return "would replace a file"
	case err != nil || judged != name:
		return "is of another type"
	case strings.Contains("/"+f.name, "/."), slices.Contains(obeyedNames, folded(path.Base(f.name))):
		return "is named as a program's settings are"
	}
	return ""
}

func (e *export) shown() (shown []guard.ShownFile) {
	for _, file := range e.files {
		shown = append(shown, file.ShownFile)
	}
	return shown
}

func (e *export) summary() string {
	summary, replaced := fmt.Sprintf("Copy %d files to %s", len(e.files), e.dir), 0
	if len(e.files) == 1 {
		summary = "Copy 1 file to " + e.dir
	}
	for _, file := range e.files {
		if file.Backup != "" {
			replaced++
		}
	}
	if replaced > 0 {
		summary += fmt.Sprintf(", replacing %d", replaced)
	}
	return summary
}

// detail puts what would be replaced first, where a brief view shows it.
func (e *export) detail() string {
	var replaced, added []string
	for _, file := range e.files {
		if file.Backup != "" {
			replaced = append(replaced, file.review)
		} else {
			added = append(added, file.review)
		}
	}
	return strings.Join(append(replaced, added...), "\n\n")
}
