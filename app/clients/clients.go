// Package clients adds Gatehouse to the configuration of MCP clients, and takes it out
// again. It changes its own entry, and no other byte.
package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gatehouse/internal/say"
)

// Client is an MCP client whose configuration Gatehouse can edit.
type Client struct {
	ID, Name string
	// File is the person's own configuration, which may not exist yet.
	File string
	// OwnTools says how to turn off its shell and web tools, which Gatehouse does not see.
	OwnTools string

	sign    string // a folder that it makes when it first runs, if not the file's
	servers string // the key that holds its servers
	format  format
	typed   bool // its entries name their transport
	strips  bool // it passes on only the variables that env_vars names
	waits   []wait
}

// wait is a key for how long a client waits.
type wait struct {
	key     string
	unit    time.Duration
	unset   time.Duration // what it waits without the key
	toStart bool          // and not for a call
}

// All returns the clients, with their files where the environment puts them.
func All() []Client {
	person, _ := os.UserHomeDir() // without it the paths are relative, and are refused
	config, _ := os.UserConfigDir()
	moved := func(variable, otherwise string) string { return cmp.Or(os.Getenv(variable), otherwise) }
	return []Client{{
		ID: "claude-desktop", Name: "Claude Desktop", servers: "mcpServers", format: jsonFormat{},
		File:     filepath.Join(claudeFolder(config, os.Getenv("LOCALAPPDATA")), "claude_desktop_config.json"),
		OwnTools: say.Text("In its settings, turn off web search, code execution, and any connector or extension that you do not need."),
	}, {
		ID: "claude-code", Name: "Claude Code", servers: "mcpServers", format: jsonFormat{}, typed: true,
		File: filepath.Join(moved("CLAUDE_CONFIG_DIR", person), ".claude.json"), sign: moved("CLAUDE_CONFIG_DIR", filepath.Join(person, ".claude")),
		OwnTools: say.Text("Add this to %s: %s", "~/.claude/settings.json", `"permissions": {"deny": ["Bash", "PowerShell", "WebFetch", "WebSearch"]}`),
	}, {
		ID: "cursor", Name: "Cursor", servers: "mcpServers", format: jsonFormat{}, typed: true,
		File:     filepath.Join(person, ".cursor", "mcp.json"),
		OwnTools: say.Text("In Cursor Settings > Agents, make it ask before every command, and turn off web search and the browser. Its terminal stays, so read each command before you allow it."),
	}, {
		ID: "vscode", Name: "VS Code", servers: "servers", format: jsonFormat{}, typed: true,
		File:     filepath.Join(config, "Code", "User", "mcp.json"),
		OwnTools: say.Text("In the Chat view, open Configure Tools, and untick the terminal, web and browser tools."),
	}, {
		ID: "codex", Name: "Codex CLI", servers: "mcp_servers", format: tomlFormat{}, strips: true,
		File:     filepath.Join(moved("CODEX_HOME", filepath.Join(person, ".codex")), "config.toml"),
		waits:    []wait{{"startup_timeout_sec", time.Second, 10 * time.Second, true}, {"tool_timeout_sec", time.Second, time.Minute, false}},
		OwnTools: say.Text("In %s, set %s at the top, and %s under %s.", "config.toml", `web_search = "disabled"`, "shell_tool = false", "[features]"),
	}, {
		ID: "gemini", Name: "Gemini CLI", servers: "mcpServers", format: jsonFormat{},
		File:     filepath.Join(moved("GEMINI_CLI_HOME", person), ".gemini", "settings.json"),
		waits:    []wait{{"timeout", time.Millisecond, 10 * time.Minute, false}},
		OwnTools: say.Text("Add this to %s: %s", "~/.gemini/settings.json", `"tools": {"exclude": ["run_shell_command", "web_fetch", "google_web_search"]}`),
	}}
}

// claudeFolder prefers the folder of Windows' MSIX package, which hides the usual one from the app.
func claudeFolder(config, localAppData string) string {
	packaged := filepath.Join(localAppData, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude")
	if localAppData != "" && exists(packaged) {
		return packaged
	}
	return filepath.Join(config, "Claude")
}

// Find returns the client with this ID or name, however it is spaced and capitalised.
func Find(name string) (Client, bool) {
	bare := func(s string) string {
		return strings.ToLower(strings.NewReplacer(" ", "", "-", "", "_", "").Replace(s))
	}
	for _, c := range All() {
		if bare(name) == bare(c.ID) || bare(name) == bare(c.Name) {
			return c, true
		}
	}
	return Client{}, false
}

// IDs lists the clients as the command line names them.
func IDs() (ids []string) {
	for _, c := range All() {
		ids = append(ids, c.ID)
	}
	return ids
}

func (c Client) installed() bool {
	return exists(c.File) || exists(cmp.Or(c.sign, filepath.Dir(c.File)))
}

// at is the path of Gatehouse's entry, or of a key in it.
func (c Client) at(keys ...string) []string { return append([]string{c.servers, entryName}, keys...) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
