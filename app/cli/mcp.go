package cli

import (
	"context"
	"crypto/rand"
	"os"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/control"
	"gatehouse/app/launch"
	"gatehouse/app/mcp"
	"gatehouse/app/task"
)

func mcpCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve an MCP client on stdin and stdout",
		Long: "Speaks the Model Context Protocol on stdin and stdout; an MCP client starts it.\n" +
			"It joins the running core. With none, it starts the tray app where there is a\n" +
			"desktop, else a core with no approver that ends with its last client.",
		Example: "  In the client's configuration:\n" +
			`    "gatehouse": {"command": "/full/path/to/gatehouse", "args": ["mcp"]}` + "\n" +
			"  With a policy of its own:\n" +
			`    "gatehouse": {"command": "/full/path/to/gatehouse", "args": ["mcp", "--policy", "shop"]}`,
		Args: cobra.NoArgs,
	}
	policy, folder := env.policyFlag(command), env.folderFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if env.interactive() {
			env.warn("waiting for an MCP client on stdin; `gatehouse mcp --help` shows how to set one up")
		}
		if _, err := os.Stat(env.home.Policy(*policy)); err != nil && *policy != config.DefaultWorkspace {
			env.warn("there is no policy file %s, so no request will be allowed", env.home.Policy(*policy))
		}
		options := &task.Options{Policy: *policy, Caller: rand.Text(), Folder: *folder}
		return mcp.Serve(command.Context(), env.in, env.out, func(ctx context.Context) (*control.Client, error) {
			return launch.Join(ctx, env.home, options)
		})
	}
	return command
}
