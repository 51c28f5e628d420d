package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/home"
	"gatehouse/app/openapi"
	"gatehouse/internal/plain"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

type importOptions struct {
	name, origin  string
	force, stdout bool
}

func serviceCommand(env *environment) *cobra.Command {
	var options importOptions
	cmd := &cobra.Command{
		Use:   "import SPEC --name NAME",
		Short: "Propose a service file from an OpenAPI or Swagger document",
		Long: "Propose a service file from an OpenAPI 3 or Swagger 2 document, in JSON or YAML.\n" +
			"Its GET operations become reads, marked for your review. Nothing is fetched.",
		Example: `  gatehouse service import openapi.yaml --name shop
  gatehouse service import swagger.json --name wiki --origin https://wiki.example.com
  gatehouse service import openapi.yaml --name shop --stdout`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return importService(env, args[0], options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.name, "name", "", "the service's `NAME`")
	flags.StringVar(&options.origin, "origin", "", "the API's `URL`, in place of the document's servers")
	flags.BoolVar(&options.force, "force", false, "replace a service of that name")
	flags.BoolVar(&options.stdout, "stdout", false, "print the file, and save nothing")
	return groupCommand(&cobra.Command{Use: "service", Short: "Add a service from its API description"}, cmd)
}

func importService(env *environment, spec string, options importOptions) error {
	if options.name == "" {
		return usageError("give the service a name, as in --name shop")
	}
	if err := home.CheckName("service", options.name); err != nil {
		return usageError("%w", err)
	}
	proposal, err := propose(spec, options)
	if err != nil {
		return usageError("cannot import %s: %w", spec, err)
	}
	if options.stdout {
		fmt.Fprint(env.errOut, whereSecretsGo(proposal.Service))
		_, err = env.out.Write(proposal.File)
	} else {
		err = saveProposal(env, proposal, options)
	}
	if err != nil {
		return err
	}
	for _, warning := range proposal.Warnings {
		env.warn("%s: %s", spec, warning)
	}
	return nil
}

func propose(spec string, options importOptions) (*openapi.Proposal, error) {
	if strings.Contains(spec, "://") {
		return nil, errors.New("nothing is fetched; download the document, and name the file")
	}
	data, err := textfile.Read(spec, openapi.MaxSize)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, openapi.ErrTooLarge
	}
	if err != nil {
		return nil, err
	}
	return openapi.Import(data, options.name, options.origin)
}

func saveProposal(env *environment, proposal *openapi.Proposal, options importOptions) error {
	name, path := options.name, env.home.Service(options.name)
	if err := env.prepareHome(); err != nil {
		return err
	}
	replaced, err := proposal.Save(env.home, options.force)
	switch {
	case errors.Is(err, openapi.ErrExists):
		return usageError("%s exists; choose another --name, compare it with --stdout, or replace it with --force", path)
	case errors.Is(err, openapi.ErrBuiltIn):
		return usageError("%s is a built-in service; choose another --name, or replace it with --force", name)
	case err != nil:
		return err
	}
	s := proposal.Service
	fmt.Fprintf(env.out, "Wrote %s\nOperations: %d. Proposed as reads: %d.\n%s", plain.Line(path), len(s.Operations), s.Reads.Len(), whereSecretsGo(s))
	fmt.Fprintf(env.out, "\nNext:\n  1. Check the hosts above, and the lines marked REVIEW in the file.\n"+
		"  2. gatehouse policy check\n  3. gatehouse connect %s\n", name)
	if replaced {
		env.warn("this replaces the service %s; if it is connected and a host above is new to you, run `gatehouse disconnect %[1]s` now", name)
	}
	return nil
}

// whereSecretsGo names every host that the document chose.
func whereSecretsGo(s *policies.Service) string {
	text := "The credential goes to: " + strings.Join(s.Origins, ", ") + "\n"
	if s.Auth.AuthorizeURL != "" {
		text += "You sign in at: " + s.Auth.AuthorizeURL + "\n"
	}
	if s.Auth.TokenURL != "" {
		text += "The client's secret goes to: " + s.Auth.TokenURL + "\n"
	}
	return plain.Text(text)
}
