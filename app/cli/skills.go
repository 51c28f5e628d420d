package cli

import (
	"github.com/spf13/cobra"

	"gatehouse/app/skills"
)

func skillsCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "skills",
		Short: "List a workspace's saved skills",
		Long:  "Lists the skills that agents have saved. Each is a JavaScript file, to read, edit or delete.",
		Example: "  gatehouse skills\n" +
			"  gatehouse skills --policy shop --json",
		Args: cobra.NoArgs,
	}
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		list, err := skills.Open(env.home, *policy).List()
		if err != nil {
			return err
		}
		var rows [][]string
		for _, skill := range list {
			if !*asJSON {
				rows = append(rows, []string{skill.Name, skill.Description})
			} else if err := env.printJSON(map[string]string{"name": skill.Name, "description": skill.Description, "file": skill.Path}); err != nil {
				return err
			}
		}
		if *asJSON {
			return nil
		}
		if len(rows) == 0 {
			env.warn("no skills yet; an agent saves one with save_skill, or put NAME.js in %s", env.home.Skills(*policy))
			return nil
		}
		defer env.warn("their files are in %s", env.home.Skills(*policy))
		return env.printTable([]string{"SKILL", "DESCRIPTION"}, rows)
	}
	return command
}

func (e *environment) skillNames(policy string) []string {
	list, _ := skills.Open(e.home, policy).List() // a completion has nowhere to report to
	names := make([]string, len(list))
	for i, skill := range list {
		names[i] = skill.Name
	}
	return names
}
