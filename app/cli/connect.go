package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/control"
	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/launch"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/vault"
)

func connectCommand(env *environment) *cobra.Command {
	var fromStdin bool
	var policy string
	cmd := &cobra.Command{
		Use:   "connect SERVICE",
		Short: "Store a service's key, which agents can then use but never see",
		Example: `  gatehouse connect shop
  gatehouse connect shop --stdin --policy default < secrets.json    # {"key": "..."}`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(env.serviceNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := env.prepareHome(); err != nil {
				return err
			}
			service, err := findService(env.home, args[0])
			if err == nil && policy != "" {
				// A bad name or file is reported before anything is typed or stored.
				_, err = config.LoadRules(env.home, policy)
			}
			if err != nil {
				return usageError("%w", err)
			}
			if err := storeSecrets(cmd.Context(), env, service, fromStdin); fault.Is(err, fault.Invalid) {
				return usageError("%s", fault.From(err, fault.Invalid).Message)
			} else if err != nil {
				return err
			}
			return offerToPolicy(cmd.Context(), env, service, policy, !fromStdin)
		},
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read the secrets as one JSON object")
	cmd.Flags().StringVar(&policy, "policy", "", "add the service to the policy with this `NAME`, without asking")
	_ = cmd.RegisterFlagCompletionFunc("policy", completeFrom(func() []string { return config.Workspaces(env.home) })) // fails only for an unknown flag
	return cmd
}

func findService(h home.Home, name string) (*policies.Service, error) {
	if err := home.CheckName("service", name); err != nil {
		return nil, err
	}
	services, broken := config.LoadServices(h)
	if service := services[name]; service != nil {
		return service, nil
	}
	if _, err := os.Stat(h.Service(name)); err == nil && broken != nil {
		return nil, broken
	}
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(services)), ", "), "none yet")
	return nil, fmt.Errorf("there is no service %q (known: %s); describe it in %s", name, known, h.Service(name))
}

func storeSecrets(ctx context.Context, env *environment, service *policies.Service, fromStdin bool) (err error) {
	var secrets map[string]string
	if fromStdin {
		secrets, err = vault.ReadSecrets(env.in)
	} else {
		secrets, err = promptSecrets(env, service)
	}
	if err != nil {
		return err
	}
	place := core.OpenVault(env.home)
	if err := vault.NewAccounts(place).Connect(ctx, service, secrets); err != nil {
		return err
	}
	launch.NoteEnvironment(env.home)
	fmt.Fprintf(env.out, "Connected %s. Its secrets go only to %s, and are kept in %s.\n",
		service.Name, strings.Join(service.Origins, ", "), place.Describe())
	return announceCredential(ctx, env, "connect", service.Name, service.Origins)
}

func disconnectCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:               "disconnect SERVICE",
		Short:             "Remove a service's stored key",
		Example:           "  gatehouse disconnect shop",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(env.serviceNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := args[0] // its file may be gone already
			if err := home.CheckName("service", name); err != nil {
				return usageError("%w", err)
			}
			if err := env.prepareHome(); err != nil {
				return err
			}
			found, err := vault.NewAccounts(core.OpenVault(env.home)).Disconnect(cmd.Context(), name)
			if err != nil {
				return err
			}
			if !found.Found {
				fmt.Fprintf(env.out, "%s was not connected.\n", name)
				return control.CredentialChanged(cmd.Context(), env.home, name)
			}
			fmt.Fprintf(env.out, "Disconnected %s. The key itself works until you revoke it at the service.\n", name)
			return announceCredential(cmd.Context(), env, "disconnect", name, nil)
		},
	}
}

// announceCredential tells a running core, and the journal, that a credential changed.
func announceCredential(ctx context.Context, env *environment, rowType, name string, origins []string) error {
	told := control.CredentialChanged(ctx, env.home, name)
	return errors.Join(told, withDatabase(env, func(db *sql.DB) error {
		j := journal.New(db)
		j.Note(rowType, struct {
			Service string   `json:"service"`
			Origins []string `json:"origins,omitempty"`
		}{name, origins})
		return j.Close()
	}))
}
