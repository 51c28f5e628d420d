package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/term"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/vault"
)

func promptSecrets(env *environment, service *policies.Service) (map[string]string, error) {
	if !env.interactive() {
		return nil, usageError("there is no terminal to ask in; use --stdin, and give a JSON object with: %s",
			strings.Join(service.Auth.Secrets(), ", "))
	}
	// Raw mode hides the typing, turns Ctrl-C into an error that restores the
	// terminal, and lifts the limit of 1,024 bytes a line that macOS has.
	state, err := term.MakeRaw(int(env.in.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(int(env.in.Fd()), state) }()
	out, keys := env.errOut, bufio.NewReader(env.in)
	fmt.Fprintf(out, "What you enter for %s will be sent only to %s.\r\n", plain.Line(service.Title), strings.Join(service.Origins, ", "))
	secrets := map[string]string{}
	for _, name := range service.Auth.Secrets() {
		fmt.Fprintf(out, "%s (hidden): ", name)
		secrets[name], err = readHidden(keys)
		fmt.Fprint(out, "\r\n")
		if err != nil {
			return nil, err
		}
	}
	return secrets, nil
}

// readHidden reads a line from a raw terminal. Package term's editor would cut
// a long key short without a word.
func readHidden(keys *bufio.Reader) (string, error) {
	const ctrlC, ctrlD, ctrlU, del = 3, 4, 21, 127
	var line []rune
	for {
		switch key, _, err := keys.ReadRune(); {
		case err != nil || key == ctrlC || key == ctrlD:
			return "", errors.New("cancelled; nothing was stored")
		case key == '\r' || key == '\n':
			if len(line) > 0 {
				return string(line), nil
			}
		case key == del || key == '\b':
			line = line[:max(0, len(line)-1)]
		case key == ctrlU:
			line = nil
		case len(line) <= vault.MaxSecret: // one over, so that it is refused and not cut
			line = append(line, key)
		}
	}
}
