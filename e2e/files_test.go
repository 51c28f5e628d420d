package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/sandbox/files/filestest"
)

// serveFile makes a server answer a GET of that path with the content.
func (s *server) serveFile(path, content string) {
	s.mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) })
}

func saveAs(url, name string) args { return args{"url": url, "save_as": name} }

func TestADownloadIsReadInPagesAndLeavesOnlyWithApproval(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("[limits]\nresponse = \"1kB\"")
	report := strings.Repeat("Чайник;1 234,50\n", 5000)
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(report)))
	site.serveFile("/report", report)
	site.serveFile("/logo", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")
	person, agent := w.serve(), w.agent()

	agent.call("fetch", saveAs(site.URL+"/report", "../../отчёт.csv")).ok(`"path":"downloads/отчёт.csv"`, fmt.Sprintf(`"size":%d`, len(report)), hash)
	agent.call("file_list", nil).ok("downloads/отчёт.csv")
	agent.script(`return await api.tool("file_list", {})`).ok("downloads/отчёт.csv")
	read := ""
	for offset := any(0); offset != nil; {
		page := agent.call("file_read", args{"path": "downloads/отчёт.csv", "offset": offset}).ok().value
		read, offset = read+page["text"].(string), page["next_offset"]
	}
	if read != report {
		t.Errorf("the pages hold %d bytes, want the report's %d", len(read), len(report))
	}
	agent.call("file_read", args{"path": "downloads/../../../gatehouse.db"}).fails("invalid", "not a plain path")
	w.agent().call("file_read", args{"path": "downloads/отчёт.csv"}).fails("not_found")

	agent.call("fetch", saveAs(site.URL+"/logo", "logo")).ok("downloads/logo.png")
	shown, err := agent.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "file_read", Arguments: args{"path": "downloads/logo.png"}})
	must(t, err)
	if image, ok := shown.Content[len(shown.Content)-1].(*sdk.ImageContent); !ok || image.MIMEType != "image/png" {
		t.Errorf("the image came as %+v", shown.Content)
	}

	for _, step := range [][2]string{{"logo.png", "deny"}, {"отчёт.csv", "allow"}} {
		exported := agent.start("file_export", args{"paths": []string{"downloads/" + step[0]}})
		person.answer(person.next("export"), step[1], "once")
		if got := exported(); got.failed != (step[1] == "deny") {
			t.Errorf("after %s: %s", step[1], got.text)
		}
	}
	to := filepath.Join(w.dir, "Downloads", "Gatehouse")
	if got, _ := os.ReadFile(filepath.Join(to, "отчёт.csv")); string(got) != report || len(filestest.OnDisk(to)) != 1 {
		t.Errorf("exported %q", filestest.OnDisk(to))
	}
	agent.call("task_end", nil).ok("отчёт.csv")
	if waiting := w.ok("export"); !strings.Contains(waiting, "downloads/logo.png") || strings.Contains(waiting, "отчёт.csv") {
		t.Errorf("never exported: %s", waiting)
	}
	if !slices.ContainsFunc(w.rows("log"), func(row map[string]any) bool { return row["type"] == "download" && row["sha256"] == hash }) {
		t.Error("the journal has no row of the download")
	}
}

func TestSaveAsKeepsNothingThatIsRefusedAndNoSecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop := w.withShop("[downloads]\nmax_size = \"1MiB\"")
	shop.serveFile("/v1/invoice", "MZ\x90\x00\x03\x00")
	shop.mux.HandleFunc("GET /v1/gone", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no such report", http.StatusNotFound) })
	shop.mux.HandleFunc("GET /v1/endless", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat("a,b\n", 1000))
		}
	})
	agent := w.agent()
	save := func(path, name string) result {
		return agent.call("fetch", args{"service": "shop", "url": path, "save_as": name})
	}
	save("/v1/invoice", "setup.exe").fails("denied", "downloads.types")
	if got := shop.received(""); len(got) > 0 {
		t.Errorf("a name that is refused still sent %v", got)
	}
	save("/v1/invoice", "invoice.pdf").fails("denied", "downloads.types", "content is exe")
	save("/v1/endless", "all.csv").fails("limit", "downloads.max_size")
	save("/v1/gone", "gone.csv").ok(`"status":404`, "no such report")
	save("/v1/echo", "echo.json").ok("downloads/echo.json")
	agent.call("task_end", nil).ok()

	kept := filestest.OnDisk(filepath.Join(w.home, "tasks"))
	if len(kept) != 1 {
		t.Fatalf("kept %q", kept)
	}
	if echo := w.read("tasks/" + kept[0]); strings.Contains(echo, shopKey) || !strings.Contains(echo, "Authorization") {
		t.Errorf("the file holds %s", echo)
	}
	var rules []string
	for _, row := range w.rows("log") {
		if row["type"] == "download" {
			rules = append(rules, fmt.Sprint(row["decision"], " ", row["rule"]))
		}
	}
	if want := []string{"deny downloads.types", "deny downloads.types", "deny downloads.max_size", "allow downloads.types"}; !slices.Equal(rules, want) {
		t.Errorf("the journal has %q, want %q", rules, want)
	}
}
