package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/doctor"
	"gatehouse/internal/plain"
	"gatehouse/policies"
)

func policyCommand(env *environment) *cobra.Command {
	return groupCommand(&cobra.Command{
		Use:   "policy",
		Short: "Check a policy, or see what it says about a request",
		Example: `  gatehouse policy check
  gatehouse policy explain POST https://example.com/form`,
	}, policyCheckCommand(env), policyExplainCommand(env), policyReplayCommand(env), policyLearnCommand(env), policyNewCommand(env), policySchemaCommand(env),
		policySignCommand(env), policyKeygenCommand(env))
}

func policyExplainCommand(env *environment) *cobra.Command {
	e := explainer{env: env}
	var fromStdin bool
	command := &cobra.Command{
		Use:   "explain METHOD URL",
		Short: "Show the decision on a request, and the rule that makes it",
		Long: `Show the decision on a request, and the rule that makes it.

Nothing is looked up or sent. The exit code is 0 whatever the decision.`,
		Example: `  gatehouse policy explain GET https://example.com/
  gatehouse policy explain DELETE /v1/orders/7 --service shop
  gatehouse policy explain --stdin --json < requests.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			if fromStdin && len(args) != 0 || !fromStdin && len(args) != 2 {
				return errors.New("give either a METHOD and a URL, or --stdin")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	policy := env.policyFlag(command)
	e.asJSON = jsonFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		err := env.prepareHome()
		if err != nil {
			return err
		}
		if e.rules, err = config.LoadRules(env.home, *policy); err != nil {
			return usageError("%w", err)
		}
		if e.rules.Policy.Hash == "" {
			env.warn("%s %s", env.home.Policy(*policy), doctor.NoPolicyFile)
		}
		if fromStdin {
			return e.explainLines()
		}
		return e.print(e.rules.Explain(args[0], args[1], e.service))
	}
	command.Flags().StringVar(&e.service, "service", "", "the request carries this service's credential; URL may then be a path")
	command.Flags().BoolVar(&fromStdin, "stdin", false, "read METHOD URL lines, and print one line for each")
	return command
}

type explainer struct {
	rules   *policies.Rules
	service string
	asJSON  *bool
	env     *environment
}

func (e *explainer) explainLines() error {
	// What fits of a longer line is past the limit of a URL, or else no request at all.
	lines := bufio.NewReaderSize(e.env.in, 2*policies.MaxURLSize)
	for first := true; ; first = false {
		start, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		line := string(start)
		for more && err == nil {
			_, more, err = lines.ReadLine()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("read the requests: %w", err)
		}
		if first {
			line = strings.TrimPrefix(line, "\uFEFF")
		}
		row := policies.Explanation{Rule: "url", Reason: "a line is a method, a space and a URL"}
		if method, ref, found := strings.Cut(line, " "); found {
			row = e.rules.Explain(method, ref, e.service)
		}
		if err := e.print(row); err != nil {
			return err
		}
	}
}

func (e *explainer) print(row policies.Explanation) error {
	if *e.asJSON {
		return e.env.printJSON(row)
	}
	what := strings.TrimSpace(row.Decision.String() + " " + row.URL)
	_, err := fmt.Fprintln(e.env.out, plain.Line(fmt.Sprintf("%s (%s): %s", what, row.Rule, row.Reason)))
	return err
}
