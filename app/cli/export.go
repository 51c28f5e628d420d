package cli

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatehouse/app/ask"
	"gatehouse/app/kept"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func exportCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "export [TASK [PATH...]]",
		Short: "Review and export the files that a task left behind",
		Long: "With no TASK, lists the files that were never exported. With one, shows them, with a diff\n" +
			"where a file would be replaced, and copies them if you agree.",
		Example: "  gatehouse export\n" +
			"  gatehouse export t7\n" +
			"  gatehouse export t7 out/report.md --to ~/Desktop --yes",
		ValidArgsFunction: completeTaskIDs(env),
	}
	asJSON := jsonFlag(command)
	to := command.Flags().String("to", "", "copy to `DIR`, in place of the task's export folder")
	yes := command.Flags().Bool("yes", false, "show the review, and export without asking")
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 && (*yes || *to != "") {
			return usageError("name the task to export from; `gatehouse export` alone lists them")
		}
		return withDatabase(env, func(db *sql.DB) error {
			ctx, cancel := context.WithCancel(command.Context())
			defer cancel()
			if len(args) == 0 {
				return env.printKept(ctx, db, *asJSON)
			}
			return env.export(ctx, db, kept.Request{Task: args[0], Paths: args[1:], To: fullPath(*to), Approver: env.reviewer(ctx, *yes)}, *asJSON)
		})
	}
	return command
}

func (e *environment) printKept(ctx context.Context, db *sql.DB, asJSON bool) error {
	tasks, err := kept.List(ctx, e.home, db)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, task := range tasks {
		if asJSON {
			if err := e.printJSON(task); err != nil {
				return err
			}
		}
		for _, file := range task.Files {
			rows = append(rows, []string{task.ID, task.Started.Local().Format(time.DateTime), task.Workspace, policies.Size(file.Size).About(), file.Path})
		}
	}
	switch {
	case asJSON:
		return nil
	case len(rows) == 0:
		e.warn("no task has files that were never exported")
		return nil
	}
	return e.printTable([]string{"TASK", "STARTED", "WORKSPACE", "SIZE", "FILE"}, rows)
}

func (e *environment) export(ctx context.Context, db *sql.DB, request kept.Request, asJSON bool) error {
	exported, err := kept.Export(ctx, e.home, db, request)
	for _, file := range exported {
		switch {
		case asJSON:
			if err := e.printJSON(file); err != nil {
				return err
			}
		case file.Backup != "":
			fmt.Fprintf(e.out, "Replaced %s; the old one is kept as %s\n", plain.Line(file.To), plain.Line(file.Backup))
		default:
			fmt.Fprintln(e.out, "Exported", plain.Line(file.To))
		}
	}
	switch {
	case fault.Is(err, fault.NotFound):
		return usageError("%s", fault.From(err, fault.NotFound).Message)
	case fault.Is(err, fault.Rejected):
		return exitError{exitRefused, fmt.Errorf("not exported; the files stay with task %s", request.Task)}
	case err == nil && len(exported) == 0:
		e.warn("task %s has no files that were never exported; to export one again, name its path", request.Task)
	}
	return err
}

// reviewer returns who is asked about an export, until ctx ends.
func (e *environment) reviewer(ctx context.Context, yes bool) guard.Approver {
	if yes || !e.interactive() {
		return printedReview{e, yes}
	}
	queue := ask.NewQueue(func() time.Duration { return time.Hour })
	width, _, _ := term.GetSize(int(e.errOut.Fd())) // zero stands for not known
	go ask.Terminal{In: e.in, Out: e.errOut, Width: width}.Serve(ctx, queue)
	return queue
}

// printedReview shows a question whose answer the command line has given.
type printedReview struct {
	env *environment
	yes bool
}

func (r printedReview) Ask(_ context.Context, question guard.Question) (guard.Answer, error) {
	fmt.Fprintln(r.env.errOut, plain.Line(question.Summary))
	for _, section := range ask.Describe(question).Sections {
		fmt.Fprintf(r.env.errOut, "\n%s\n", section.Text)
	}
	if !r.yes {
		return guard.Answer{}, fault.New(fault.Denied, "there is no terminal to ask in; add --yes to export these files")
	}
	return guard.Answer{Choice: guard.Allow, Scope: guard.Once}, nil
}
