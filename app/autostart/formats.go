package autostart

import (
	"errors"
	"html"
	"slices"
	"strings"
	"unicode/utf16"
)

// desktopFile is the entry as XDG's autostart folder takes it.
func (e Entry) desktopFile() string {
	words := []string{e.program, Flag}
	// env would take a path with = for a variable, and desktops look for the program before they undo %%.
	if strings.ContainsAny(e.program, "=%") {
		words = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, words...)
	}
	if len(e.env) > 0 {
		words = slices.Concat([]string{"env"}, e.env, words)
	}
	// Each backslash of the quoting is escaped again, as in any value of the file.
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)
	for i, word := range words {
		if words[i] = escape.Replace(word); strings.ContainsAny(word, " \"'\\><~|&;$*?#()`") {
			words[i] = `"` + words[i] + `"`
		}
	}
	return "[Desktop Entry]\nType=Application\nName=Gatehouse\nExec=" + strings.Join(words, " ") + "\nTerminal=false\n"
}

// launchAgent is the entry as macOS takes it. It is not kept alive, so that Quit quits.
func (e Entry) launchAgent() string {
	text := func(s string) string { return "<string>" + html.EscapeString(s) + "</string>" }
	var env strings.Builder
	for _, pair := range e.env {
		name, value, _ := strings.Cut(pair, "=")
		env.WriteString("<key>" + name + "</key>" + text(value))
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0"><dict>
	<key>Label</key>` + text(e.label()) + `
	<key>ProgramArguments</key><array>` + text(e.program) + text(Flag) + `</array>
	<key>EnvironmentVariables</key><dict>` + env.String() + `</dict>
	<key>RunAtLoad</key><true/>
	<key>ProcessType</key><string>Interactive</string>
	<key>LimitLoadToSessionType</key><string>Aqua</string>
</dict></plist>
`
}

func (e Entry) label() string { return "app." + e.name + ".login" }

// maxRunCommand is the longest command that Windows runs from its Run key.
const maxRunCommand = 260

// runCommand is the entry as that key takes it. Only cmd can set variables there.
func (e Entry) runCommand() (string, error) {
	command := `"` + e.program + `" ` + Flag
	if len(e.env) > 0 {
		if strings.ContainsAny(e.program+strings.Join(e.env, ""), `%"`) {
			return "", errors.New("a login entry cannot hold the % in the path of Gatehouse, its home or its key file; rename that folder")
		}
		command = `cmd /d /v:off /s /c "set "` + strings.Join(e.env, `"&&set "`) + `"&&start "" ` + command + `"`
	}
	if len(utf16.Encode([]rune(command))) > maxRunCommand {
		return "", errors.New("the paths of Gatehouse, its home and its key file are too long for a login entry; move them to shorter ones")
	}
	return command, nil
}
