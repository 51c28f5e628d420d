package files_test

import (
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/files/filestest"
)

func TestARefusedDownloadSaysWhoseRuleItIs(t *testing.T) {
	const team = "[downloads]\ntypes = ['txt', 'json']\nmax_size = '2KiB'"
	for _, c := range []struct{ size, name, content, rule string }{
		{"4KiB", "a.csv", "a,b", "team.downloads.types"},
		{"4KiB", "unnamed", "%PDF-1.4\n", "team.downloads.types"},
		{"4KiB", "a.json", "{}", "downloads.types"},
		{"4KiB", "a.txt", strings.Repeat("x", 3000), "team.downloads.max_size"},
		{"1KiB", "a.txt", strings.Repeat("x", 1500), "downloads.max_size"},
	} {
		task := filestest.New(t, "[downloads]\ntypes = ['txt', 'csv', 'pdf']\nmax_size = '"+c.size+"'")
		task.Join(team)
		_, err := task.Save(c.name, c.content)
		if err == nil || task.Rows("download")[0]["rule"] != c.rule || policies.IsTeamRule(c.rule) == strings.Contains(err.Error(), "ask the person") {
			t.Errorf("%s under %s gave %v, and the rows %v", c.name, c.rule, err, task.Rows("download"))
		}
		if _, err := task.Save("fine.txt", "text"); err != nil {
			t.Error(err)
		}
	}
}

func TestAnExportThatTheTeamAsksAboutAdvisesNoLocalEdit(t *testing.T) {
	to := filepath.Join(t.TempDir(), "out")
	for _, verdict := range []string{"allow", "ask"} {
		task := filestest.New(t, exportPolicy(to, verdict))
		task.Join("files.export = 'ask'")
		file, err := task.Save("a.txt", "text")
		if err != nil {
			t.Fatal(err)
		}
		task.Guard.Approver = nil
		_, err = task.Export(t.Context(), []string{file.Path})
		if err == nil || strings.Contains(err.Error(), "can set export") || !strings.Contains(err.Error(), "team.files.export") || len(filestest.OnDisk(to)) > 0 {
			t.Errorf("with %s: %v", verdict, err)
		}
	}
}
