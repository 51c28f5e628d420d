package policies

import (
	"bytes"
	_ "embed" // for the default policy
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
)

//go:embed default.toml
var defaultPolicy []byte

var (
	mediaTypeSyntax = regexp.MustCompile(`^(\*/\*|[a-z0-9][\w.+-]*/(\*|[a-z0-9][\w.+-]*))$`)
	sha256Syntax    = regexp.MustCompile(`^[0-9a-f]{64}$`)
	wordSyntax      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`) })
	toolSyntax      = regexp.MustCompile(`^[\w*-]+$`)
)

// DefaultPolicyFile returns the policy that is written on first start.
func DefaultPolicyFile() []byte { return bytes.Clone(defaultPolicy) }

// EmptyPolicy returns a policy that allows nothing and has the default limits.
func EmptyPolicy() *Policy {
	return &Policy{
		Services: map[string]ServiceAccess{},
		Logins:   map[string]Login{},
		Programs: map[string]Program{},
		Browser:  Browser{Evaluate: Ask, Uploads: Ask, Screenshots: "none"},
		Downloads: Downloads{
			Types: []string{"pdf", "csv", "xlsx", "zip", "png", "jpg", "txt", "json"}, MaxSize: 100 * MiB,
		},
		Files: Files{ExportTo: "~/Downloads/Gatehouse", Export: Ask},
		Limits: Limits{
			Time: time.Hour, Idle: 15 * time.Minute, ScriptTime: 30 * time.Second,
			Memory: 512 * MiB, BytesIn: GiB, BytesOut: 10 * MiB, Response: 32 * MiB, Disk: GiB,
			Requests: 10_000, Tabs: 10,
		},
		Cost: Cost{Task: Dollar, Workspace: 10 * Dollar},
	}
}

// ParsePolicy reads a policy file's bytes; file is its name in errors, each of
// which is a *FileError. It does not run the file's tests: see Rules.Test.
func ParsePolicy(file string, data []byte) (*Policy, error) {
	top, err := openDocument(file, data)
	if err != nil {
		return nil, err
	}
	if err := top.checkVersion(); err != nil {
		return nil, err
	}
	p := EmptyPolicy()
	p.Hash, p.file, p.text = top.doc.hash, file, top.doc.text
	p.Network.read(top.table("network"))
	p.Services = named(top.table("services"), readServiceAccess)
	p.Browser.read(top.table("browser"))
	p.Logins = named(top.table("logins"), func(t *table) Login { return Login{ShareWith: readShareWith(t)} })
	p.Downloads.read(top.table("downloads"))
	p.Files.read(top.table("files"))
	p.Programs = named(top.table("programs"), readProgram)
	p.Tools.read(top.table("tools"))
	p.Limits.read(top.table("limits"))
	cost := top.table("cost")
	cost.money("task", &p.Cost.Task)
	cost.money("workspace", &p.Cost.Workspace)
	p.Tests = readTests(top)
	if err := top.doc.err(); err != nil {
		return nil, err
	}
	return p, nil
}

// matching returns a cleaner for list that lower-cases a text and checks its syntax.
func matching(syntax *regexp.Regexp, advice string) func(string) (string, error) {
	return func(text string) (string, error) {
		if text = strings.ToLower(strings.TrimSpace(text)); !syntax.MatchString(text) {
			return "", errors.New(advice)
		}
		return text, nil
	}
}

func (n *Network) read(t *table) {
	t.patterns("allow", 0, &n.Allow)
	t.patterns("ask", 0, &n.Ask)
	t.patterns("deny", 0, &n.Deny)
	t.verdictAmong("unlisted", &n.Unlisted, "ask", "deny")
	t.patterns("graphql", noMethods, &n.GraphQL)
	t.each("internal", "host", n.Internal.add)
	n.ShareWith = readShareWith(t)
}

func readServiceAccess(t *table) ServiceAccess {
	a := ServiceAccess{Reads: Allow, Writes: Ask, Private: true, ShareWith: readShareWith(t)}
	t.verdict("reads", &a.Reads)
	t.verdict("writes", &a.Writes)
	t.patterns("allow", originOptional, &a.Allow)
	t.patterns("ask", originOptional, &a.Ask)
	t.patterns("deny", originOptional, &a.Deny)
	t.boolean("private", &a.Private)
	list(t, "types", "media type", &a.Types, matching(mediaTypeSyntax, `write one like "application/json" or "text/*"`))
	prices := t.table("price")
	for _, text := range prices.keys {
		var amount Money
		prices.money(text, &amount)
		p, err := parsePattern(text, originOptional)
		if err != nil {
			t.doc.fail(prices.fields[text].keyAt, "bad pattern %s in %s: %v", quote(text), prices.name, err)
			continue
		}
		a.Prices = append(a.Prices, Price{Operations: newPatterns([]*pattern{p}), Amount: amount})
	}
	return a
}

func readShareWith(t *table) (destinations []string) {
	list(t, "share_with", "destination", &destinations, func(text string) (string, error) {
		if wordSyntax().MatchString(text) {
			return text, nil // a service
		}
		p, err := parsePattern(text, noMethods)
		if err != nil {
			return "", err
		}
		if p.path != "/**" && p.path != "/" {
			return "", errors.New("write a service's name or an origin, with no path")
		}
		return p.scheme + "://" + p.site.spell(defaultPort(p.scheme)), nil
	})
	return destinations
}

func (b *Browser) read(t *table) {
	var pageLoad string
	t.choice("page_load", &pageLoad, "allow", "rules")
	b.PageLoad = pageLoad == "allow"
	t.verdict("evaluate", &b.Evaluate)
	t.verdict("uploads", &b.Uploads)
	t.choice("screenshots", &b.Screenshots, "none", "approvals", "all")
}

func (d *Downloads) read(t *table) {
	extension := matching(wordSyntax(), `write a file name's ending, such as "pdf"`)
	list(t, "types", "type", &d.Types, func(text string) (string, error) { return extension(strings.TrimPrefix(text, ".")) })
	t.size("max_size", &d.MaxSize, 1)
	t.texts("scan", &d.Scan)
}

func (f *Files) read(t *table) {
	if t.text("input", &f.Input) && f.Input != "" {
		f.ExportTo = f.Input
	}
	f.NamesExportTo = t.text("export_to", &f.ExportTo)
	t.verdict("export", &f.Export)
	f.ShareWith = readShareWith(t)
}

func readProgram(t *table) (p Program) {
	t.require("file", `"~/tools/program.wasm"`)
	t.text("file", &p.File)
	p.SHA256 = readPin(t)
	return p
}

func readPin(t *table) (hash string) {
	t.require("sha256", `"the file's SHA-256, in hex"`)
	if t.text("sha256", &hash) {
		if hash = strings.ToLower(hash); !sha256Syntax.MatchString(hash) {
			t.fail("sha256", "must be 64 hex digits")
		}
	}
	return hash
}

func (t *Tools) read(from *table) {
	list(from, "deny", "tool", &t.Deny, matching(toolSyntax, `write a name such as "fetch" or "browser_*"`))
}

func (l *Limits) read(t *table) {
	t.duration("time", &l.Time, 365)
	t.duration("idle", &l.Idle, 365)
	t.duration("script_time", &l.ScriptTime, 365)
	t.size("memory", &l.Memory, MiB)
	t.size("bytes_in", &l.BytesIn, 1)
	t.size("bytes_out", &l.BytesOut, 1)
	t.size("response", &l.Response, 1)
	t.size("disk", &l.Disk, 1)
	integer(t, "requests", &l.Requests, 1, 1_000_000_000)
	integer(t, "tabs", &l.Tabs, 1, 1000)
}

func readTests(top *table) (tests []Test) {
	const want = "tables, each written [[test]]"
	all := top.get("test", want, unstable.ArrayTable, unstable.Array)
	if all == nil {
		return nil
	}
	for _, item := range all.items {
		if item.kind != unstable.Table {
			top.doc.fail(item.at, "test must be %s", want)
			continue
		}
		t := top.doc.open(item, "test")
		test := Test{Line: t.doc.line(item.at)}
		t.require("request", `"GET https://example.com/"`)
		t.require("expect", `"allow", "ask" or "deny"`)
		t.text("service", &test.Service)
		t.verdict("expect", &test.Expect)
		var request string
		if t.text("request", &request) {
			if err := test.setRequest(request); err != nil {
				t.fail("request", `must be a method and a URL, such as "GET https://example.com/": %v`, err)
			}
		}
		tests = append(tests, test)
	}
	return tests
}

func (test *Test) setRequest(request string) error {
	method, url, _ := strings.Cut(strings.TrimSpace(plainSpaces(request)), " ")
	test.Method, test.URL = strings.ToUpper(method), strings.TrimSpace(url)
	if whole, bare := withScheme("https", method); bare && test.URL == "" && strings.Contains(method, ".") {
		return fmt.Errorf("write %s", quote("GET "+whole))
	}
	if test.URL == "" {
		return errors.New("one of them is missing")
	}
	methods, err := parseMethods(method)
	if err != nil {
		return err
	}
	if len(methods) != 1 {
		return fmt.Errorf("%s is not one method", quote(method))
	}
	if whole, bare := withScheme("https", test.URL); bare {
		return fmt.Errorf("it is not absolute; write %s", quote(test.Method+" "+whole))
	}
	if test.Service == "" || !strings.HasPrefix(test.URL, "/") {
		_, err = ParseURL(test.URL)
	}
	return err
}
