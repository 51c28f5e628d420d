package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gatehouse/app/verify"
	"gatehouse/internal/plain"
	"gatehouse/internal/signature"
)

// verdict is what `verify --json` prints.
type verdict struct {
	File     string `json:"file"`
	Verified bool   `json:"verified"`
	*verify.Result
	Cause   verify.Cause `json:"cause,omitempty"`
	Message string       `json:"message,omitempty"`
}

func verifyCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify FILE --key PUBLIC_KEY",
		Short: "Check that a download is the one that your team signed",
		Long: "Check a download by FILE.minisig or, without one, by SHA256SUMS and SHA256SUMS.minisig in its\n" +
			"folder. Get the key from your team, not from where the download came.",
		Example: "  gatehouse verify ~/Downloads/gatehouse_1.0.0_amd64.deb --key team.pub",
		Args:    cobra.ExactArgs(1),
	}
	keyText := command.Flags().String("key", "", "the team's minisign `PUBLIC_KEY`: its file, or its line that starts with RW")
	sums := command.Flags().String("sums", "", "check by this signed `LIST` of checksums")
	asJSON := jsonFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if *keyText == "" {
			return usageError("--key is missing. Ask your team for its public key: one that came with the download proves nothing")
		}
		key, err := signature.ReadPublicKey(*keyText)
		if err != nil {
			return usageError("--key: %w", err)
		}
		result, err := verify.File(args[0], key, *sums)
		failure, failed := errors.AsType[*verify.Failure](err)
		switch {
		case failed && *asJSON:
			return errors.Join(err, env.printJSON(verdict{File: args[0], Cause: failure.Cause, Message: failure.Message}))
		case failed:
			return err
		case err != nil:
			return usageError("%w", err)
		}
		if verify.KeyIsBeside(*keyText, args[0]) {
			env.warn("the key is in the download's folder. If it came with the download, this proves nothing: get it from your team.")
		}
		if *asJSON {
			return env.printJSON(verdict{File: args[0], Verified: true, Result: &result})
		}
		_, err = fmt.Fprintf(env.out, "Verified: %s\nKey:      %s\nComment:  %s\nSHA-256:  %s\n", plain.Line(args[0]), result.KeyID, plain.Line(result.Comment), result.SHA256)
		return err
	}
	return command
}
