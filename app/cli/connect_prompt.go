package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"gatehouse/app/connect"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/vault"
)

func gatherSecrets(ctx context.Context, env *environment, accounts *connect.Accounts, service *policies.Service, f connectFlags) (map[string]string, error) {
	if f.stdin {
		return vault.ReadSecrets(env.in)
	}
	if f.clientFile != "" {
		secrets, err := connect.ReadClientFile(f.clientFile)
		if err != nil {
			return nil, usageError("--client-file: %w", err)
		}
		return secrets, nil
	}
	fields := []connect.Field{{Name: vault.PlainToken}}
	if !f.token {
		fields = accounts.Fields(ctx, service, f.newClient)
	}
	if len(fields) == 0 || !env.interactive() && fields[0].Optional {
		return map[string]string{}, nil
	}
	if err := accounts.CheckStorage(ctx); err != nil {
		return nil, err
	}
	if !f.token {
		walkThrough(env, service)
	}
	if !env.interactive() {
		var names []string
		for _, field := range fields {
			names = append(names, field.Name)
		}
		return nil, usageError("there is no terminal to ask in; use --stdin, and give a JSON object with: %s", strings.Join(names, ", "))
	}
	fmt.Fprintf(env.errOut, "What you enter for %s will be sent only to %s.\n", plain.Line(service.Title), strings.Join(connect.Recipients(service), ", "))
	return promptSecrets(env, fields)
}

func walkThrough(env *environment, service *policies.Service) {
	for i, step := range connect.Steps(service) {
		fmt.Fprintf(env.errOut, "%d. %s\n", i+1, plain.Line(step))
	}
	if service.Auth.Type == policies.AuthOAuth {
		fmt.Fprintln(env.errOut, "If you have the client as a JSON file, connect with --client-file FILE; if you have a personal token, with --token.")
	}
}

func promptSecrets(env *environment, fields []connect.Field) (map[string]string, error) {
	// Raw mode hides the typing, turns Ctrl-C into an error that restores the
	// terminal, and lifts the limit of 1,024 bytes a line that macOS has.
	state, err := term.MakeRaw(int(env.in.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(int(env.in.Fd()), state) }()
	secrets := map[string]string{}
	for _, field := range fields {
		note := "hidden"
		if field.Optional {
			note += "; Enter if there is none"
		}
		fmt.Fprintf(env.errOut, "%s (%s): ", field.Name, note)
		secrets[field.Name], err = readHidden(env.in, field.Optional)
		fmt.Fprint(env.errOut, "\r\n")
		if err != nil {
			return nil, err
		}
	}
	return secrets, nil
}

// readHidden reads a line from a raw terminal, and nothing after it. Package
// term's editor would cut a long key short without a word.
func readHidden(keys io.Reader, mayBeEmpty bool) (string, error) {
	const ctrlC, ctrlD, ctrlU, del = 3, 4, 21, 127
	var line []byte
	for read := make([]byte, 1); ; {
		_, err := io.ReadFull(keys, read)
		switch key := read[0]; {
		case err != nil || key == ctrlC || key == ctrlD:
			return "", errors.New("cancelled; nothing was stored")
		case key == '\r' || key == '\n':
			// Enter is \r. A lone \n is what is left of the last line's pasted \r\n.
			if len(line) > 0 || mayBeEmpty && key == '\r' {
				return string(line), nil
			}
		case key == del || key == '\b':
			_, size := utf8.DecodeLastRune(line)
			line = line[:len(line)-size]
		case key == ctrlU:
			line = nil
		case len(line) <= vault.MaxSecret: // one over, so that it is refused and not cut
			line = append(line, key)
		}
	}
}
