package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/connect"
	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

type connectFlags struct {
	stdin, write, noBrowser, token, newClient bool
	policy, clientFile, flow                  string
}

func connectCommand(env *environment) *cobra.Command {
	var f connectFlags
	cmd := &cobra.Command{
		Use:   "connect SERVICE",
		Short: "Connect an account, which agents can then use without seeing its secrets",
		Example: `  gatehouse connect gmail --client-file client_secret.json
  gatehouse connect github --token
  gatehouse connect model    # the built-in agent's key
  gatehouse connect ledger   # your password at the fleet's ledger
  gatehouse connect shop --stdin --policy default < secrets.json    # {"key": "..."}`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(env.serviceNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := env.prepareHome(); err != nil {
				return err
			}
			service, err := connect.FindService(env.home, args[0])
			if err == nil {
				err = f.check(env, service)
			}
			if err != nil {
				return usageError("%w", err)
			}
			if err := connectService(cmd.Context(), env, service, f); fault.Is(err, fault.Invalid) {
				return usageError("%s", fault.From(err, fault.Invalid).Message)
			} else if err != nil {
				return err
			}
			if service.Name == policies.ModelService || policies.IsLedger(service.Origins) {
				return nil
			}
			return offerToPolicy(cmd.Context(), env, service, f.policy, !f.stdin && env.interactive())
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.stdin, "stdin", false, "read the secrets as one JSON object")
	flags.StringVar(&f.policy, "policy", "", "add the service to the policy with this `NAME`, without asking")
	flags.BoolVar(&f.write, "write", false, "ask the provider for leave to write too")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "print the consent page's URL, and open no browser")
	flags.StringVar(&f.flow, "flow", "", "give consent by this `FLOW`: code or device")
	flags.StringVar(&f.clientFile, "client-file", "", "read the OAuth client from this JSON `FILE`, such as Google's console gives")
	flags.BoolVar(&f.newClient, "new-client", false, "ask for an OAuth client, even if one is stored")
	flags.BoolVar(&f.token, "token", false, "ask for a plain token, in place of OAuth")
	// These fail only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc("policy", completeFrom(func() []string { return config.Workspaces(env.home) }))
	_ = cmd.RegisterFlagCompletionFunc("flow", completeFrom(func() []string { return []string{"code", "device"} }))
	return cmd
}

// check reports a mistake before anything is typed or stored.
func (f connectFlags) check(env *environment, service *policies.Service) (err error) {
	switch flow, kind := connect.Flow(f.flow), service.Auth.Type; {
	case flow != "" && flow != connect.CodeFlow && flow != connect.DeviceFlow:
		return errors.New("--flow must be code or device")
	case f.clientFile != "" && (f.stdin || f.token):
		return errors.New("--client-file goes with neither --stdin nor --token")
	case kind != policies.AuthOAuth && (f.token || flow != ""), kind == policies.AuthKey && f.clientFile != "":
		return fmt.Errorf("%s does not sign in with OAuth; run `gatehouse connect %[1]s` alone", service.Name)
	case f.policy != "":
		_, err = config.LoadRules(env.home, f.policy)
	}
	return err
}

func (e *environment) accounts() *connect.Accounts {
	return connect.Open(e.home, core.OpenVault(e.home), func(message string) { e.warn("%s", message) })
}

func connectService(ctx context.Context, env *environment, service *policies.Service, f connectFlags) error {
	accounts := env.accounts()
	secrets, err := gatherSecrets(ctx, env, accounts, service, f)
	if err != nil {
		return err
	}
	made, err := accounts.Connect(ctx, connect.Request{
		Service: service, Secrets: secrets, Write: f.write, Flow: connect.Flow(f.flow), NoBrowser: f.noBrowser,
		Show: func(page connect.Page) { showConsentPage(env, page, f.noBrowser) },
	})
	if !made.Stored {
		return err
	}
	fmt.Fprintf(env.out, "Connected %s. Its secrets go only to %s, and are kept in %s.\n",
		service.Name, cmp.Or(strings.Join(connect.Recipients(service), ", "), "the model's server"), accounts.Place())
	if made.ReadOnly {
		fmt.Fprintf(env.out, "It can only read. For writing too, run `gatehouse connect %s --write`.\n", service.Name)
	}
	return err
}

func showConsentPage(env *environment, page connect.Page, noBrowser bool) {
	fmt.Fprintln(env.errOut, "Give your consent on this page:")
	fmt.Fprintln(env.out, plain.Line(page.URL))
	if page.Code != "" {
		fmt.Fprintln(env.out, "Code:", plain.Line(page.Code))
	}
	fmt.Fprintf(env.errOut, "Waiting up to %.0f minutes. If you close the page, press Ctrl-C: nothing will be changed.\n", max(1, page.Within.Minutes()))
	if !noBrowser {
		go func() {
			if err := connect.OpenBrowser(page.URL); err != nil {
				env.warn("no browser opened (%v); open the page yourself", err)
			}
		}()
	}
}

func disconnectCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:               "disconnect SERVICE",
		Short:             "Revoke an account where that can be done, and remove its secrets",
		Example:           "  gatehouse disconnect shop",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFrom(env.serviceNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := home.CheckName("service", args[0]); err != nil {
				return usageError("%w", err)
			}
			if err := env.prepareHome(); err != nil {
				return err
			}
			removal, err := env.accounts().Disconnect(cmd.Context(), args[0])
			if err == nil || removal.Found {
				fmt.Fprintln(env.out, plain.Line(removal.String()))
			}
			if err == nil && removal.Failed() {
				return exitError{code: exitFailed}
			}
			return err
		},
	}
}
