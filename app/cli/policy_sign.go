package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/connect"
	"gatehouse/app/team"
	"gatehouse/internal/plain"
	"gatehouse/internal/signature"
	"gatehouse/vault"
)

const passwordVariable = "GATEHOUSE_SIGN_PASSWORD"

func policySignCommand(env *environment) *cobra.Command {
	var key string
	command := &cobra.Command{
		Use:   "sign FILE --key PRIVATE_KEY",
		Short: "Check a team policy, and sign it",
		Long: `Check a team policy, run its tests, and write its signature to FILE.minisig.

It refuses a changed file whose serial has not risen since the signature beside
it. The key's password is asked for, or read from ` + passwordVariable + ` or stdin.`,
		Example: "  gatehouse policy sign team.toml --key team.key",
		Args:    cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&key, "key", "", "the team's `PRIVATE_KEY` file")
	asJSON := jsonFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if key == "" {
			return usageError("give the private key with --key; `gatehouse policy keygen team` makes one")
		}
		signed, err := team.Sign(args[0], key, func() (string, error) { return env.keyPassword(false) })
		switch {
		case errors.Is(err, team.ErrSerial), errors.Is(err, fs.ErrNotExist), errors.Is(err, signature.ErrNotPrivateKey):
			return usageError("%w", err)
		case err != nil:
			return err
		case *asJSON:
			return env.printJSON(signed)
		case signed.Warning != "":
			env.warn("%s", signed.Warning)
		}
		_, err = fmt.Fprintf(env.out, "Signed serial %d with the key %s: %s\n", signed.Serial, signed.KeyID, plain.Line(signed.File))
		return err
	}
	return command
}

func policyKeygenCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "keygen NAME",
		Short: "Make a key pair for signing a team policy",
		Long: `Make a key pair in minisign's format: NAME.key, which stays with you, and NAME.pub.

A password for it is asked for, or read from ` + passwordVariable + ` or stdin.`,
		Example: "  gatehouse policy keygen team",
		Args:    cobra.ExactArgs(1),
	}
	bare := command.Flags().Bool("no-password", false, "leave the private key unencrypted, as for a CI system's secret store")
	command.RunE = func(_ *cobra.Command, args []string) error {
		private, public, err := team.MakeKeys(args[0], func() (string, error) {
			if *bare {
				return "", nil
			}
			return env.keyPassword(true)
		})
		if errors.Is(err, fs.ErrExist) {
			return usageError("%w", err)
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintf(env.out, "Wrote %s, which is secret, and %s, which each machine gets as %s.\n", plain.Line(private), plain.Line(public), team.KeyFile)
		return err
	}
	return command
}

// keyPassword never returns an empty one. A new one is typed twice.
func (e *environment) keyPassword(isNew bool) (string, error) {
	if password := os.Getenv(passwordVariable); password != "" {
		return password, nil
	}
	if e.interactive() {
		return e.typedPassword(isNew)
	}
	data, err := io.ReadAll(io.LimitReader(e.in, vault.MaxSecret))
	line, _, _ := strings.Cut(strings.TrimPrefix(string(data), "\uFEFF"), "\n")
	if line = strings.TrimSuffix(line, "\r"); err == nil && line == "" {
		err = usageError("there is no terminal to ask for the key's password; set %s, or give it on stdin", passwordVariable)
	}
	return line, err
}

func (e *environment) typedPassword(twice bool) (string, error) {
	fields := []connect.Field{{Name: "Password"}}
	if twice {
		fields = append(fields, connect.Field{Name: "Again"})
	}
	typed, err := promptSecrets(e, fields)
	if err == nil && twice && typed["Password"] != typed["Again"] {
		err = usageError("the two passwords differ; nothing was written")
	}
	return typed["Password"], err
}
