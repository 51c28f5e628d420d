package cli

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode/utf16"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/app/store"
	"gatehouse/internal/plain"
)

// environment is what every command works with. The home is set before RunE
// and before completions. Results go to out, and all else to errOut.
type environment struct {
	home        home.Home
	in          *os.File
	out, errOut *os.File
	// typed, if a command sets it, gets the lines that are typed and answer no
	// question. asksHere is set once this terminal is an approver, which then reads them.
	typed    chan string
	asksHere bool
	running  bool // the command line has been accepted
}

// interactive reports whether a person is at the keyboard.
func (e *environment) interactive() bool { return term.IsTerminal(int(e.in.Fd())) }

// prepareHome makes the home and, on first start, its default policy.
func (e *environment) prepareHome() error {
	if err := e.home.Create(); err != nil {
		return err
	}
	return config.WriteDefault(e.home)
}

// printJSON prints a value as one line of JSON.
func (e *environment) printJSON(value any) error { return writeJSON(e.out, value) }

// writeJSON escapes what JSON would let through to act on a terminal.
func writeJSON(out io.Writer, value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	safe := make([]byte, 0, line.Len())
	for _, r := range line.String() {
		if r == '\n' || plain.Visible(r) {
			safe = append(safe, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	_, err := out.Write(safe)
	return err
}

// printTable prints rows in columns under a header. Any cell may be outside text.
func (e *environment) printTable(header []string, rows [][]string) error {
	table := tabwriter.NewWriter(e.out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = plain.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// jsonFlag adds --json.
func jsonFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print JSON, one object a line")
}

// policyFlag adds --policy, whose value is always a valid name.
func (e *environment) policyFlag(command *cobra.Command) *string {
	name := policyName(config.DefaultWorkspace)
	command.Flags().Var(&name, "policy", "the policy, which is also the workspace")
	_ = command.RegisterFlagCompletionFunc("policy", completeFrom(func() []string { return config.Workspaces(e.home) })) // the flag exists
	return (*string)(&name)
}

type policyName string

func (n *policyName) String() string { return string(*n) }
func (*policyName) Type() string     { return "NAME" }

func (n *policyName) Set(value string) error {
	*n = policyName(value)
	return home.CheckName("policy", value)
}

// completeFrom completes an argument or a flag with one of some names.
func completeFrom(names func() []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return names(), cobra.ShellCompDirectiveNoFileComp
	}
}

// withDatabase needs no core, and does not disturb one.
func withDatabase(env *environment, use func(*sql.DB) error) error {
	if err := env.prepareHome(); err != nil {
		return err
	}
	db, err := store.Open(env.home.Database())
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}
