package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatehouse/browser/chrome"
)

// The limits are raised because each round's count passes to the connection's next task.
const browserPolicy = `version = 1
[network]
allow = ["GET %[1]s", "POST %[1]s/checkout/*"]
internal = [%[2]q]
[limits]
requests = 10_000_000
bytes_in = "10GiB"
`

// A browsing is one shop, and the two servers that can drive the same browser through it.
type browsing struct {
	*stage
	shop    *shop
	url     string
	servers [2]func() *exec.Cmd // Gatehouse, then Playwright MCP
}

func (s *stage) browsing() (*browsing, error) {
	program, err := chrome.Find("")
	if err != nil {
		return nil, err
	}
	b := &browsing{stage: s, shop: newShop()}
	server := httptest.NewServer(b.shop)
	s.onClose(server.Close)
	b.url = server.URL

	// Like Gatehouse, it gets a throwaway profile, Chrome's sandbox except as root, and no way off this machine.
	config, err := json.Marshal(object{"browser": object{"browserName": "chromium", "isolated": true, "launchOptions": object{
		"executablePath": program, "chromiumSandbox": os.Geteuid() != 0,
		"args": []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"},
	}}})
	configFile := filepath.Join(s.dir, "playwright.json")
	b.servers = [2]func() *exec.Cmd{s.gatehouse, func() *exec.Cmd { return s.playwright("--config", configFile) }}
	return b, errors.Join(err,
		os.WriteFile(configFile, config, 0o600),
		os.WriteFile(s.home.Settings(), fmt.Appendf(nil, "version = 1\n[browser]\npath = %q\n", program), 0o600),
		os.WriteFile(s.home.Policy("default"), fmt.Appendf(nil, browserPolicy, server.URL, server.Listener.Addr()), 0o600))
}

// browserRow has both sides do the very same work, each through a server that stays up.
func browserRow(r row, work func(*browsing, *reader) (float64, error)) row {
	return withSides(r, func(b *browsing, server func() *exec.Cmd) (side, error) {
		c, err := b.session(server())
		return func() (float64, error) { return work(b, b.reader(c)) }, err
	})
}

// coldBrowserRow leaves it to the work to start its server, for each round anew.
func coldBrowserRow(r row, work func(*browsing, *exec.Cmd) (float64, error)) row {
	return withSides(r, func(b *browsing, server func() *exec.Cmd) (side, error) {
		return func() (float64, error) {
			figure, err := work(b, server())
			// Or the next round would join this core, and not start its own.
			return figure, errors.Join(err, b.awaitNoCore())
		}, nil
	})
}

func withSides(r row, sideOf func(*browsing, func() *exec.Cmd) (side, error)) row {
	r.ours, r.peer, r.needs = "Gatehouse", "Playwright MCP", []string{playwrightMCP}
	r.setUp = func(s *stage) (ours, peer side, err error) {
		b, err := s.browsing()
		if err == nil {
			ours, err = sideOf(b, b.servers[0])
		}
		if err == nil {
			peer, err = sideOf(b, b.servers[1])
		}
		return ours, peer, err
	}
	return r
}

// A reader stands for a model, which knows of a page only what it has read.
type reader struct {
	client *client
	dir    string
	bytes  int               // all that it has read
	refs   map[string]string // by role and name, as in: button "Pay"
}

func (b *browsing) reader(c *client) *reader {
	return &reader{client: c, dir: b.dir, refs: map[string]string{}}
}

var (
	snapshotFile = regexp.MustCompile(`(?m)^- \[Snapshot\]\((.+)\)$`)
	namedRef     = regexp.MustCompile(`(\w+ "[^"\n]*")[^"\n]*\[ref=(\w+)\]`)
)

// call runs a tool and reads its answer, along with the file that it names in place of a snapshot.
func (r *reader) call(tool string, arguments object) (text string, err error) {
	var result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
	}
	if err := r.client.request("tools/call", object{"name": tool, "arguments": arguments}, &result); err != nil {
		return "", err
	}
	for _, content := range result.Content {
		text += content.Text
	}
	if result.IsError {
		return "", fmt.Errorf("%s failed: %s", tool, text)
	}
	if link := snapshotFile.FindStringSubmatch(text); link != nil {
		snapshot, err := os.ReadFile(filepath.Join(r.dir, link[1]))
		if err != nil {
			return "", err
		}
		text += "\n" + string(snapshot)
	}
	r.bytes += len(text) + len(result.StructuredContent)
	return text, nil
}

// see runs a tool, and must then see a line with all those parts. It asks for a
// snapshot only if the tool's own answer does not show one.
func (r *reader) see(tool string, arguments object, parts ...string) error {
	text, err := r.call(tool, arguments)
	if err == nil && !hasLine(text, parts) {
		text, err = r.call("browser_snapshot", object{})
	}
	if err != nil {
		return err
	}
	if !hasLine(text, parts) {
		return fmt.Errorf("after %s of %v, the page does not show %q:\n%s", tool, arguments, parts, text)
	}
	for _, match := range namedRef.FindAllStringSubmatch(text, -1) {
		r.refs[match[1]] = match[2]
	}
	return nil
}

// hasLine looks only at lines of a snapshot, and not at an answer's echo of what was asked.
func hasLine(text string, parts []string) bool {
	for line := range strings.Lines(text) {
		lacks := func(part string) bool { return !strings.Contains(line, part) }
		if strings.HasPrefix(strings.TrimSpace(line), "- ") && !slices.ContainsFunc(parts, lacks) {
			return true
		}
	}
	return false
}

// openShop is a client's first steps: it lists the tools, and opens the first page of the checkout.
func (b *browsing) openShop(c *client) error {
	if err := c.expectTool("browser_navigate"); err != nil {
		return err
	}
	return b.openCheckout(b.reader(c))
}

func (b *browsing) openCheckout(r *reader) error {
	return r.see("browser_navigate", object{"url": b.url + "/checkout/contact"}, `heading "Contact"`)
}
