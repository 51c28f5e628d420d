package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatehouse/sandbox/files/filestest"
)

// folder makes a folder of the person's with those files.
func (w *world) folder(contents map[string]string) string {
	dir := filepath.Join(w.dir, "shop")
	must(w.t, os.Mkdir(dir, 0o700))
	for name, content := range contents {
		must(w.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func letterOf(t *testing.T, paragraphs int) string {
	var body strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&body, "<w:p><w:r><w:t>Paragraph %d of the letter.</w:t></w:r></w:p>", i)
	}
	return string(zipOf(t, map[string]string{
		"[Content_Types].xml": "<Types/>",
		"word/document.xml":   `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>` + body.String() + "</w:body></w:document>",
	}))
}

func TestAnAgentReadsAFolderAndReplacesAFileAfterReview(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("")
	site.serveFile("/news", "news")
	dir := w.folder(map[string]string{"prices.csv": "tea;5\n", ".env": "tea=hidden", "letter.docx": letterOf(t, 3000), "broken.pdf": "%PDF-1.7 no more"})
	person, agent := w.serve(), w.agent("--folder", dir)

	agent.call("fetch", args{"url": site.URL + "/news"}).ok("news")
	if listed := agent.call("file_list", nil).ok("in/prices.csv"); strings.Contains(listed.text, ".env") {
		t.Errorf("listed %s", listed.text)
	}
	leak := agent.start("fetch", args{"url": site.URL + "/news?tea=5"})
	person.answer(person.next("flow"), "deny", "once")
	leak().fails("rejected")
	if got := site.received(""); len(got) != 1 {
		t.Errorf("the site received %v", got)
	}
	agent.call("file_search", args{"pattern": "TEA"}).ok(`[{"path":"in/prices.csv","line":1,"text":"tea;5"}]`)
	agent.call("file_read", args{"path": "in/.env"}).fails("not_found")
	agent.call("file_read", args{"path": "in/broken.pdf"}).fails("invalid", "cannot be read")
	read, pages := "", 0
	for offset := any(0); offset != nil; pages++ {
		page := agent.call("file_read", args{"path": "in/letter.docx", "offset": offset}).ok().value
		read, offset = read+page["text"].(string), page["next_offset"]
	}
	if got := strings.Count(read, " of the letter."); got != 3000 || pages < 2 {
		t.Errorf("%d pages hold %d paragraphs", pages, got)
	}

	agent.call("file_write", args{"path": "in/prices.csv", "content": "tea;6\n"}).fails("denied", "read-only")
	agent.call("file_write", args{"path": "out/prices.csv", "content": "tea;6\n"}).ok()
	export := agent.start("file_export", args{"paths": []string{"out/prices.csv"}})
	question := person.next("export")
	wantFile(t, filepath.Join(dir, "prices.csv"), "tea;5\n")
	person.answer(question, "allow", "once")
	exported := export().ok().value["files"].([]any)[0].(map[string]any)
	wantFile(t, filepath.Join(dir, "prices.csv"), "tea;6\n")
	wantFile(t, exported["backup"].(string), "tea;5\n")
	agent.call("task_end", nil).ok()
	wantIn(t, w.ok("log", "--json"), `-tea;5\n+tea;6`)
}

func TestWhatACronJobCouldNotExportIsReviewedLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.policy("[files]\nexport = \"allow\"")
	dir := w.folder(nil)
	job := w.script(`await api.tool("file_write", {path: "out/report.md", content: input.text});
		return await api.tool("file_export", {paths: ["out/report.md"]})`)
	run := func(folder, text string) outcome {
		return w.run("", "run", job, "--unattended", "--folder", folder, "--input", `{"text": "`+text+`\n"}`)
	}
	want := func(got outcome, code int, parts ...string) {
		t.Helper()
		if wantIn(t, got.stderr, parts...); got.exit != code {
			t.Errorf("got %+v, want exit code %d", got, code)
		}
	}
	report := filepath.Join(dir, "report.md")

	want(run(w.dir, "never"), 2, "home folder")
	want(run(w.home, "never"), 2, "Gatehouse's own home")
	want(run(dir, "May"), 0)
	want(run(dir, "June"), 3, "would replace a file", "gatehouse export")
	if waiting := w.rows("export"); len(waiting) != 1 || waiting[0]["id"] != "t2" {
		t.Fatalf("waiting: %v", waiting)
	}
	want(w.run("y\n", "export", "t2"), 3, "-May\n+June", "--yes")
	want(w.run("", "export", "t2", "--yes", "--to", filepath.Join(w.home, "policies")), 3, "Gatehouse's own home")
	want(w.run("", "export", "t9"), 2, "no task")
	wantFile(t, report, "May\n")

	wantIn(t, w.ok("export", "t2", "--yes"), "Replaced", "backups")
	wantFile(t, report, "June\n")
	if waiting, there := w.rows("export"), filestest.OnDisk(dir); len(waiting) != 0 || len(there) != 1 {
		t.Errorf("waiting: %v; in the folder: %q", waiting, there)
	}
	w.ok("export", "t1", "out/report.md", "--yes", "--to", filepath.Join(w.dir, "old"))
	wantFile(t, filepath.Join(w.dir, "old", "report.md"), "May\n")
	if !slices.ContainsFunc(w.rows("log"), func(row map[string]any) bool { return row["of_task"] == "t2" && row["approval"] == "once" }) {
		t.Error("the journal has no row of the later export")
	}
	w.ok("log", "verify")
}
