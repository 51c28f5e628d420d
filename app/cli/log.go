package cli

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gatehouse/app/journal"
	"gatehouse/internal/plain"
)

// maxLogValue keeps a script's source from filling the screen. --json cuts nothing.
const maxLogValue = 200

func logCommand(env *environment) *cobra.Command {
	var filter journal.Filter
	var follow bool
	var asJSON *bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show the journal: what was asked, decided and answered",
		Example: `  gatehouse log --task t3
  gatehouse log --follow
  gatehouse log --json | jq 'select(.refused)'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withDatabase(env, func(db *sql.DB) error { return printLog(cmd, db, filter, follow, *asJSON) })
		},
	}
	cmd.Flags().StringVar(&filter.Task, "task", "", "show only the task with this `ID`")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on showing rows as they are written")
	asJSON = jsonFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("task", completeTaskIDs(env)) // fails only for an unknown flag
	cmd.AddCommand(logVerifyCommand(env))
	return cmd
}

func printLog(cmd *cobra.Command, db *sql.DB, filter journal.Filter, follow, asJSON bool) error {
	read := journal.Rows
	if follow {
		read = journal.Follow
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	for row, err := range read(cmd.Context(), db, filter) {
		if err == nil && asJSON {
			err = writeJSON(out, row)
		} else if err == nil {
			_, err = fmt.Fprintln(out, logLine(row))
		}
		if err == nil && follow {
			err = out.Flush()
		}
		if err != nil {
			return errors.Join(err, out.Flush())
		}
	}
	return out.Flush()
}

// logLine gives a row's fields in their stored order, without its hashes.
func logLine(row journal.Row) string {
	line := fmt.Sprintf("%s  %-4s %-11s", row.Time.Format(time.DateTime), row.Task, row.Type)
	decoder := json.NewDecoder(bytes.NewReader(row.Fields))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var token json.Token
		var value json.RawMessage
		if token, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		name, _ := token.(string)
		text := string(value)
		// Quotes stay on anything that could pass for a second field.
		if word := strings.Trim(text, `"`); word != "" && !strings.ContainsAny(word, ` "\`) {
			text = word
		}
		switch {
		case err != nil || strings.HasSuffix(name, "sha256") || strings.HasSuffix(name, "hash"):
		case slices.Contains([]string{"method", "url", "decision"}, name):
			line += " " + plain.Clip(text, maxLogValue)
		default:
			line += " " + name + "=" + plain.Clip(text, maxLogValue)
		}
	}
	return plain.Line(strings.TrimRight(line, " "))
}

func logVerifyCommand(env *environment) *cobra.Command {
	var asJSON *bool
	var seal sealFlag
	cmd := &cobra.Command{
		Use:     "verify",
		Short:   "Check that no row or task was edited, removed or moved",
		Example: "  gatehouse log verify\n  gatehouse log verify --seal \"$(cat seal.txt)\"",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withDatabase(env, func(db *sql.DB) error {
				report, err := journal.VerifySince(cmd.Context(), db, seal)
				if err == nil {
					err = printVerified(cmd.OutOrStdout(), report, *asJSON)
				}
				if err == nil && !report.OK {
					err = errors.New("the journal is not as it was written; keep a copy of it, and compare it with a backup")
				}
				return err
			})
		},
	}
	cmd.Flags().Var(&seal, "seal", "also check that this seal, noted earlier, is still in the chain")
	asJSON = jsonFlag(cmd)
	return cmd
}

// sealFlag refuses an empty seal, which would check nothing.
type sealFlag []byte

func (s *sealFlag) String() string { return hex.EncodeToString(*s) }
func (*sealFlag) Type() string     { return "HEX" }

func (s *sealFlag) Set(text string) (err error) {
	if *s, err = hex.DecodeString(strings.TrimSpace(text)); err != nil || len(*s) != sha256.Size {
		return errors.New("a seal is the 64 hex digits that `gatehouse log verify` printed")
	}
	return nil
}

func printVerified(out io.Writer, report journal.Report, asJSON bool) error {
	if asJSON {
		return writeJSON(out, report)
	}
	for _, problem := range report.Problems {
		fmt.Fprintln(out, plain.Line(fmt.Sprint(problem)))
	}
	if report.OK {
		fmt.Fprintf(out, "The journal is intact. Rows: %d. Tasks: %d.\n", report.Rows, report.Tasks)
	}
	if report.OK && report.Pruned > 0 {
		fmt.Fprintf(out, "Pruned under journal.keep: %d of those tasks.\n", report.Pruned)
	}
	if report.OK && report.Seal != "" {
		fmt.Fprintln(out, "Newest seal:", report.Seal)
	}
	return nil
}
