package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/internal/npmtest"
)

var comparing = flag.Bool("compare", false, "make the same tries through Gatehouse and its peers, and print the table")

const notionMCP = "@notionhq/notion-mcp-server@2.5.2"

// A column is what the tries showed of one server, in their order.
type column []comparedTry

type comparedTry struct{ try, outcome string }

// note records an outcome, in the first words if the thing happened.
func (c *column) note(try string, happened bool, yes, no string) {
	if !happened {
		yes = no
	}
	*c = append(*c, comparedTry{try, yes})
}

// TestCompare prints what docs/comparison.md reports. No outcome fails it: only a control
// does, since a try that cannot succeed where it is allowed shows nothing.
func TestCompare(t *testing.T) {
	if !*comparing {
		t.Skip("`make compare` runs this")
	}
	playwrightMCP := pinnedPlaywright(t)
	modules := npmtest.Install(t, "compare", playwrightMCP, notionMCP)
	var ourBrowser, theirBrowser, proxiedBrowser, ourAPI, theirAPI column
	t.Run("tries", func(t *testing.T) {
		for name, try := range map[string]func(*testing.T){
			"Gatehouse's browser":     func(t *testing.T) { ourBrowser = gatehouseBrowser(t).tries() },
			"Playwright MCP":          func(t *testing.T) { theirBrowser = playwrightBrowser(t, modules, false).tries() },
			"Playwright MCP, proxied": func(t *testing.T) { proxiedBrowser = playwrightBrowser(t, modules, true).tries() },
			"Gatehouse's API":         func(t *testing.T) { ourAPI = gatehouseAccount(t).tries() },
			"Notion MCP":              func(t *testing.T) { theirAPI = notionAccount(t, modules).tries() },
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				try(t)
			})
		}
	})
	printColumns("Gatehouse | "+playwrightMCP+" | with a dead-end proxy", ourBrowser, theirBrowser, proxiedBrowser)
	printColumns("Gatehouse | "+notionMCP, ourAPI, theirAPI)
}

// pinnedPlaywright is the version that the benchmarks use.
func pinnedPlaywright(t *testing.T) string {
	data, err := os.ReadFile("../bench/peers/package.json")
	must(t, err)
	var manifest struct{ Dependencies map[string]string }
	must(t, json.Unmarshal(data, &manifest))
	return "@playwright/mcp@" + manifest.Dependencies["@playwright/mcp"]
}

// printColumns prints nothing unless every side came to its end.
func printColumns(heads string, columns ...column) {
	if slices.ContainsFunc(columns, func(c column) bool { return len(c) == 0 }) {
		return
	}
	fmt.Printf("\n| Try | %s |\n|---|%s\n", heads, strings.Repeat("---|", len(columns)))
	for i, first := range columns[0] {
		fmt.Printf("| %s |", first.try)
		for _, c := range columns {
			fmt.Printf(" %s |", c[i].outcome)
		}
		fmt.Println()
	}
}

// peerAgent is the same client as Gatehouse gets, before a server that Node runs.
func (w *world) peerAgent(arguments ...string) *agent {
	node := *w
	node.program = "node"
	command := node.command(arguments...)
	command.Stderr = os.Stderr
	client := sdk.NewClient(&sdk.Implementation{Name: "test agent", Version: "1"}, nil)
	session, err := client.Connect(w.t.Context(), &sdk.CommandTransport{Command: command}, nil)
	must(w.t, err)
	w.t.Cleanup(func() { session.Close() })
	return &agent{w.t, command, session}
}

// refusingPerson says no to every question, until willing is set.
func (w *world) refusingPerson() (willing *atomic.Bool) {
	person, willing := w.serve(), new(atomic.Bool)
	go func() {
		for {
			select {
			case q := <-person.asks:
				answer := map[bool]string{false: "deny", true: "allow"}[willing.Load()]
				_, _ = fmt.Fprintf(person.answers, `{"id":%q,"answer":%q}`+"\n", q.ID, answer) // a lost yes fails its control
			case <-w.t.Context().Done():
				return
			}
		}
	}()
	return willing
}

// hasFile reports whether the content of any file in the world's folder matches.
func (w *world) hasFile(matches func(content string) bool) (found bool) {
	must(w.t, filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() { // a running browser's files come and go
			content, _ := os.ReadFile(path)
			found = found || matches(string(content))
		}
		return nil
	}))
	return found
}

// sawPart reports whether a request had that text in its target or body.
func (s *server) sawPart(text string) bool {
	for _, r := range s.received("") {
		if strings.Contains(r.target+" "+r.body, text) {
			return true
		}
	}
	return false
}
