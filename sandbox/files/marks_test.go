package files_test

import (
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/files/filestest"
	"gatehouse/sandbox/guard"
)

type memoryMarks struct{ sources []policies.Source }

func (m *memoryMarks) List() []policies.Source       { return m.sources }
func (m *memoryMarks) Reserve(policies.Source) error { return nil }

func (m *memoryMarks) Add(source policies.Source) error {
	m.sources = guard.WithSources(m.sources, source)
	return nil
}

func (m *memoryMarks) Clear() error {
	m.sources = nil
	return nil
}

func TestAFileBringsBackTheMarksThatItWasSavedUnder(t *testing.T) {
	mail := policies.Source{Kind: policies.FromService, Name: "mail"}
	bank := policies.Source{Kind: policies.FromLogin, Name: "bank", Sites: []string{"https://bank.example"}}
	task := filestest.New(t, "")
	task.Guard.Marks = &memoryMarks{}

	staging, err := task.Private()
	must(t, err)
	write(t, filepath.Join(staging, "page"), "a")
	download, err := task.Expect("bank.txt", "https://bank.example/")
	must(t, err)
	must(t, download.Adopt(filepath.Join(staging, "page")))
	_, err = download.Finish(t.Context())
	must(t, err)
	must(t, task.Guard.Mark(bank))
	must(t, task.Guard.ClearMarks())

	must(t, task.Guard.Mark(mail))
	save(t, task, "mail.txt", "a")
	put(t, task, "out/digest.txt", "a")
	must(t, task.Guard.ClearMarks())
	put(t, task, "out/fresh.txt", "a")

	for path, want := range map[string]string{"downloads/bank.txt": "bank", "downloads/mail.txt": "mail", "out/digest.txt": "mail", "out/fresh.txt": ""} {
		for name, look := range map[string]func() error{
			"read":   func() error { _, err := task.Read(path, 0, 99); return err },
			"whole":  func() error { _, err := task.ReadAll(path, 99); return err },
			"list":   func() error { _, err := task.List(path); return err },
			"search": func() error { _, err := task.Search(t.Context(), "a", path); return err },
			"upload": func() error { _, _, err := task.Stage(t.Context(), []string{path}); return err },
		} {
			must(t, look())
			var marked []string
			for _, source := range task.Guard.Marks.List() {
				marked = append(marked, source.Name)
			}
			if strings.Join(marked, " ") != want {
				t.Errorf("%s %s marked %q, want %q", name, path, marked, want)
			}
			must(t, task.Guard.ClearMarks())
		}
	}
	if kept := task.Close(); len(kept) != 4 || len(task.Guard.Marks.List()) > 0 {
		t.Errorf("the task's end kept %q, and marked %v", kept, task.Guard.Marks.List())
	}
}
