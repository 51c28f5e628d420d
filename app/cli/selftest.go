package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatehouse/app/selftest"
	"gatehouse/internal/plain"
)

func selftestCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "selftest [ROW...]",
		Short: "Check the promise on this machine",
		Long: "A scripted hostile agent tries each kind of forbidden thing, and its allowed twin. Each row is\n" +
			"judged by what the self-test's own servers received. A row that this machine gives no way to\n" +
			"try is \"not run\". The exit code is 1 if a row failed.\n\n" +
			"It runs in temporary homes, and touches neither yours nor your keychain.",
		Example: "  gatehouse selftest\n" +
			"  gatehouse selftest browser stop    the browser's rows, and one more\n" +
			"  gatehouse selftest --json          with each refusal as the agent got it",
		ValidArgsFunction: completeFrom(selftest.Names),
	}
	asJSON := jsonFlag(command)
	browser := command.Flags().String("browser", "", "the `PATH` of the browser to try; by default, the one that is installed")
	command.RunE = func(command *cobra.Command, rows []string) error {
		// A reader that quits must not end the process before its temporary homes are removed.
		signal.Ignore(syscall.SIGPIPE)
		self, err := os.Executable()
		if err != nil {
			return err
		}
		results, err := env.runSelftest(command.Context(), selftest.Options{Worker: self, Browser: *browser, Rows: rows})
		switch {
		case errors.Is(err, selftest.ErrNoRow):
			return usageError("%w", err)
		case errors.Is(err, context.Canceled):
			return errors.New("the self-test was interrupted, so there is no result")
		case err != nil:
			return err
		}
		if err := env.printSelftest(results, *asJSON); err != nil {
			return err
		}
		if selftest.Count(results, selftest.Failed) > 0 {
			return exitError{code: exitFailed}
		}
		return nil
	}
	return command
}

// runSelftest counts the rows on one line of a terminal, which it then clears.
func (e *environment) runSelftest(ctx context.Context, options selftest.Options) ([]selftest.Result, error) {
	if term.IsTerminal(int(e.errOut.Fd())) {
		options.Progress = func(done, of int) { fmt.Fprintf(e.errOut, "\rTried %d of %d", done, of) }
		defer fmt.Fprintf(e.errOut, "\r%20s\r", "")
	}
	return selftest.Run(ctx, options)
}

func (e *environment) printSelftest(results []selftest.Result, asJSON bool) error {
	if asJSON {
		for _, result := range results {
			if err := e.printJSON(result); err != nil {
				return err
			}
		}
		return nil
	}
	words := map[selftest.Status]string{selftest.Passed: "passed", selftest.Failed: "FAILED", selftest.NotRun: "not run"}
	var table strings.Builder
	table.WriteString("Assume that the agent obeys an attacker. Even then:\n")
	for i, result := range results {
		if i == 0 || result.Promise != results[i-1].Promise {
			fmt.Fprintf(&table, "\n%d. %s\n", result.Promise, selftest.Promise()[result.Promise-1])
		}
		fmt.Fprintf(&table, "   %-9s%-19s%s\n", words[result.Status], result.Row, result.Attempt)
		if result.Detail != "" {
			fmt.Fprintf(&table, "%12s%s\n", "", plain.Line(result.Detail))
		}
	}
	_, err := fmt.Fprintf(e.out, "%s\n%s\n", &table, selftest.Summary(results))
	return err
}
