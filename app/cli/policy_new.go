package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/newpolicy"
	"gatehouse/internal/plain"
	"gatehouse/policies/templates"
)

func policyNewCommand(env *environment) *cobra.Command {
	var template string
	var options templates.Options
	command := &cobra.Command{
		Use:   "new NAME --template T",
		Short: "Make a policy from a template, or list the templates",
		Example: `  gatehouse policy new
  gatehouse policy new invoices --template offline --folder ~/Documents/invoices
  gatehouse policy new dev --template local-app --origin http://localhost:3000`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags, asJSON := command.Flags(), jsonFlag(command)
	flags.StringVar(&template, "template", "", "the template `T`; without it, they are listed")
	flags.StringVar(&options.Origin, "origin", "", "the site's `URL`, for signed-in-site and local-app")
	flags.StringVar(&options.Folder, "folder", "", "the `DIR` that tasks may read, for offline")
	_ = command.MarkFlagDirname("folder") // the flag exists
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 {
			options.Name = args[0]
		}
		if template != "" {
			return newPolicy(env, template, options, *asJSON)
		}
		if err := listTemplates(env, *asJSON); err != nil || options == (templates.Options{}) {
			return err
		}
		return usageError("no policy was made; choose one of these with --template")
	}
	return command
}

func listTemplates(env *environment, asJSON bool) error {
	for _, t := range templates.All() {
		if asJSON {
			if err := env.printJSON(t); err != nil {
				return err
			}
			continue
		}
		usage := t.Name
		if t.Origin != "" {
			usage += " --origin " + t.Origin
		} else if t.Folder {
			usage += " [--folder DIR]"
		}
		fmt.Fprintf(env.out, "%s\n    %s\n", usage, t.Summary)
	}
	if !asJSON {
		fmt.Fprintln(env.out, "\nTo use one: gatehouse policy new NAME --template T")
	}
	return nil
}

func newPolicy(env *environment, template string, options templates.Options, asJSON bool) error {
	t, err := templates.Find(template)
	if err != nil {
		return usageError("%w", err)
	}
	if err := env.prepareHome(); err != nil {
		return err
	}
	options.Folder = fullPath(options.Folder)
	var saveErr error
	err = newpolicy.Create(env.home, t, options, func(name string, edit func([]byte) ([]byte, error)) error {
		saveErr = config.EditPolicy(env.home, name, edit)
		return saveErr
	})
	path := env.home.Policy(options.Name)
	switch {
	case saveErr != nil:
		return saveErr
	case err != nil:
		return usageError("%w", err)
	case asJSON:
		return env.printJSON(map[string]string{"name": options.Name, "template": t.Name, "file": path})
	}
	fmt.Fprintf(env.out, "Wrote %s\n%s\n\nNext:\n", plain.Line(path), t.Summary)
	if t.Folder && options.Folder == "" {
		fmt.Fprintln(env.out, "  name your folder as input, under [files] in that file")
	}
	for _, account := range t.Connect {
		fmt.Fprintf(env.out, "  gatehouse connect %s --policy %s\n", account, options.Name)
	}
	_, err = fmt.Fprintf(env.out, "  gatehouse setup CLIENT --policy %s\n", options.Name)
	return err
}
