package cli

import (
	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/skills"
	"gatehouse/policies"
)

// listedSkill is one line of `skills --json`.
type listedSkill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	BuiltIn     bool   `json:"built_in"`
	File        string `json:"file,omitempty"`
}

func skillsCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "skills",
		Short: "List a workspace's skills",
		Long: "Lists the skills that agents have saved, and the built-in ones for the policy's services.\n" +
			"A saved skill is a JavaScript file, to read, edit or delete.",
		Example: "  gatehouse skills\n" +
			"  gatehouse skills --policy shop --json",
		Args: cobra.NoArgs,
	}
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		rules, broken := env.skillRules(*policy)
		if broken != nil {
			env.warn("the built-in skills are left out: %v", broken)
		}
		list, err := skills.Open(env.home, *policy).All(rules)
		if err != nil {
			return err
		}
		if !*asJSON {
			return printSkills(env, list, env.home.Skills(*policy))
		}
		for _, skill := range list {
			if err := env.printJSON(listedSkill{skill.Name, skill.Description, skill.BuiltIn, skill.Path}); err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

func printSkills(env *environment, list []skills.Skill, folder string) error {
	if len(list) == 0 {
		env.warn("no skills yet; an agent saves one with save_skill, or put NAME.js in %s", folder)
		return nil
	}
	var rows [][]string
	for _, skill := range list {
		if skill.BuiltIn {
			skill.Description = "(built in) " + skill.Description
		}
		rows = append(rows, []string{skill.Name, skill.Description})
	}
	if !list[0].BuiltIn {
		defer env.warn("the saved skills' files are in %s", folder)
	}
	return env.printTable([]string{"SKILL", "DESCRIPTION"}, rows)
}

// skillRules returns a policy's rules. With an error they are empty, so that the saved skills can still be listed.
func (e *environment) skillRules(policy string) (*policies.Rules, error) {
	rules, err := config.LoadRules(e.home, policy)
	if err != nil {
		return policies.NewRules(nil, nil), err
	}
	return rules, nil
}

func (e *environment) skillNames(policy string) []string {
	rules, _ := e.skillRules(policy) // a completion has nowhere to report to
	list, _ := skills.Open(e.home, policy).All(rules)
	names := make([]string, len(list))
	for i, skill := range list {
		names[i] = skill.Name
	}
	return names
}
