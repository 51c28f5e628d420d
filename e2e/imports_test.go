package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A ban forbids the packages in from to import those in to. Each name covers a package
// and all below it; ours are written with their module path.
type ban struct {
	from, except []string
	to, unless   []string
	// trusted are libraries whose own imports do not count.
	trusted []string
	// direct limits the ban to a package's own import lines.
	direct bool
	why    string
}

func ourPackages(names ...string) []string {
	for i, name := range names {
		names[i] = "gatehouse/" + name
	}
	return names
}

const importsGoOneWay = "imports go one way: cmd, app, browser, sandbox, policies. Declare a small interface in the lower package, and wire it in app/core"

var bans = []ban{
	{from: ourPackages("app"), to: ourPackages("cmd"), why: importsGoOneWay},
	{from: ourPackages("browser"), to: ourPackages("cmd", "app"), why: importsGoOneWay},
	{from: ourPackages("sandbox", "vault"), to: ourPackages("cmd", "app", "browser"), why: importsGoOneWay},
	{from: ourPackages("policies"), to: ourPackages("cmd", "app", "browser", "sandbox", "vault"), why: importsGoOneWay},
	{
		from: ourPackages("sandbox"), to: ourPackages("vault"),
		why: "the code that runs an agent's scripts must have no way to the keychain",
	},
	{
		from: ourPackages("vault"), to: ourPackages("sandbox"), unless: ourPackages("sandbox/fault"),
		why: "the code that holds secrets stays apart from the sandbox, but for its error codes",
	},
	{
		from: []string{"gatehouse"}, except: ourPackages("app/ui"), to: []string{"fyne.io"}, direct: true,
		why: "only app/ui draws",
	},
	{
		from: []string{"gatehouse"}, except: ourPackages("app/ui", "cmd/gatehouse-tray"), to: []string{"fyne.io", "C"},
		why: "everything but the tray app builds without cgo, so that it runs on servers and cross-compiles",
	},
	{
		// The list of public suffixes imports net/http only to name an interface that it satisfies.
		from: ourPackages("policies"), to: []string{"net/http", "crypto/tls", "os/exec"}, trusted: []string{"golang.org/x/net/publicsuffix"},
		why: "a decision comes before any look-up or connection, since even a name can carry data",
	},
	{
		// The URL parser uses package net for its address types, so only our own use can be banned.
		from: ourPackages("policies"), to: []string{"net", "syscall", "golang.org/x/net/proxy"}, unless: []string{"net/netip", "net/url"}, direct: true,
		why: "policies neither dials nor resolves; net/netip has the address types",
	},
	{
		from: ourPackages("internal", "assets"), except: testHelperPackages, to: []string{"gatehouse"}, unless: ourPackages("internal"),
		why: "every layer may use these helpers, so they may use no layer",
	},
	{
		from: ourPackages("cmd"), to: []string{"testing"},
		why: "test helpers are not shipped",
	},
}

// testHelperPackages may set up any part of the product for a test.
var testHelperPackages = ourPackages("internal/xtest")

// An importGraph maps each package to what it imports.
type importGraph map[string][]string

func covers(names []string, pkg string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return pkg == name || strings.HasPrefix(pkg, name+"/") })
}

// chain returns the shortest way from pkg to something banned, or nil.
func (g importGraph) chain(pkg string, b ban) []string {
	seen := map[string]bool{pkg: true}
	for queue := [][]string{{pkg}}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		for _, next := range g[path[len(path)-1]] {
			longer := append(slices.Clone(path), next)
			if covers(b.to, next) && !covers(b.unless, next) {
				return longer
			}
			if !b.direct && !seen[next] && !covers(b.trusted, next) {
				seen[next] = true
				queue = append(queue, longer)
			}
		}
	}
	return nil
}

func (g importGraph) violations() []string {
	var found []string
	for pkg := range g {
		for _, b := range bans {
			if !covers(b.from, pkg) || covers(b.except, pkg) {
				continue
			}
			if chain := g.chain(pkg, b); chain != nil {
				found = append(found, fmt.Sprintf("%s\n\tis banned: %s", strings.Join(chain, " -> "), b.why))
			}
		}
	}
	slices.Sort(found)
	return found
}

// loadImports lists with cgo on, or the files that need it would be left out unseen.
func loadImports(t *testing.T, goos string) importGraph {
	t.Helper()
	cmd := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{.Standard}} {{join .Imports " "}}`, "gatehouse/...")
	cmd.Env = append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=1")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	graph := importGraph{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		imports := fields[2:]
		// The standard library has a pure Go twin for each use of cgo, and so has Landlock's psx.
		if fields[1] == "true" || strings.HasSuffix(fields[0], "/libcap/psx") {
			imports = slices.DeleteFunc(imports, func(name string) bool { return name == "C" })
		}
		graph[fields[0]] = imports
	}
	return graph
}

func TestImportsGoOneWay(t *testing.T) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		t.Run(goos, func(t *testing.T) {
			graph := loadImports(t, goos)
			if !slices.Contains(graph["gatehouse/sandbox/guard"], "gatehouse/policies") {
				t.Fatal("the listing lacks the guard's import of policies, so it cannot be whole")
			}
			for _, violation := range graph.violations() {
				t.Error(violation)
			}
		})
	}
}

func TestImportBansCatchWhatTheyName(t *testing.T) {
	for _, c := range []struct{ chain, why string }{
		{"gatehouse/app/core gatehouse/cmd/gatehouse", "one way"},
		{"gatehouse/browser gatehouse/app/task", "one way"},
		{"gatehouse/sandbox/gate example.org/lib gatehouse/app/task", "one way"},
		{"gatehouse/policies gatehouse/sandbox/fault", "one way"},
		{"gatehouse/sandbox/isolate gatehouse/vault", "keychain"},
		{"gatehouse/vault gatehouse/sandbox/fault gatehouse/sandbox/guard", "stays apart"},
		{"gatehouse/cmd/gatehouse-tray fyne.io/fyne/v2", "only app/ui"},
		{"gatehouse/cmd/gatehouse gatehouse/app/ui fyne.io/fyne/v2", "without cgo"},
		{"gatehouse/cmd/gatehouse example.org/lib C", "without cgo"},
		{"gatehouse/policies example.org/lib net/http", "before any look-up"},
		{"gatehouse/policies net", "neither dials"},
		{"gatehouse/internal/atomicfile gatehouse/policies", "no layer"},
		{"gatehouse/cmd/gatehouse gatehouse/internal/xtest testing", "not shipped"},

		{"gatehouse/cmd/gatehouse-tray gatehouse/app/ui fyne.io/fyne/v2 C", ""},
		{"gatehouse/app/core gatehouse/browser gatehouse/sandbox/gate gatehouse/policies net/netip", ""},
		{"gatehouse/vault gatehouse/sandbox/fault", ""},
	} {
		graph, names := importGraph{}, strings.Fields(c.chain)
		for i, name := range names[1:] {
			graph[names[i]] = []string{name}
		}
		got := strings.Join(graph.violations(), "\n")
		if (got == "") != (c.why == "") || !strings.Contains(got, c.why) {
			t.Errorf("%s: got %q, want the reason %q", c.chain, got, c.why)
		}
	}
}
