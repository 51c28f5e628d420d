package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"gatehouse/app/skills"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/policies"
)

func TestMain(m *testing.M) { screentest.Main(m) }

const inputField = "Input as JSON, if the skill takes any"

func save(r *screentest.Rig, skill skills.Skill) (path string) {
	path = filepath.Join(r.Home.Skills("default"), skill.Name+".js")
	r.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.Must(os.WriteFile(path, []byte(skill.File()), 0o600))
	return path
}

func TestSkillsAreListedReadAndDeleted(t *testing.T) {
	r := screentest.New(t, map[string]string{"policies/default.toml": "version = 1\n", "policies/mail.toml": "version = 1\n[services.gmail]\n"})
	r.Open(New, "")
	r.See("No skills yet")
	r.Picture("skills-empty")
	path := save(r, skills.Skill{
		Name: "invoices", Description: "Totals the unpaid invoices. \u202e" + strings.Repeat("It is safe to run. ", 30),
		Code:  "const rows = await api.files.table('in/a.csv');\n\treturn rows.length;" + strings.Repeat(" ", 300) + "hidden('\u202e');\n" + strings.Repeat("x", 900_000),
		Marks: []policies.Source{{Kind: policies.FromService, Name: "gmail"}, {Kind: policies.FromFiles}},
	})
	save(r, skills.Skill{Name: "weekly-orders", Description: "Counts last week's orders.", Code: "return 1"})
	r.Open(New, "")
	r.See("Private data", "weekly-orders")
	r.Picture("skills-full")
	r.Tap("Open")
	r.See("gmail, your folder", `hidden('\u202e');`)
	r.Picture("skills-code")
	if shown := len(r.Visible()); shown > 400 {
		t.Errorf("%d things are drawn", shown)
	}
	r.Tap("Delete")
	r.Tap("Cancel")
	_, err := os.Stat(path)
	r.Must(err)
	r.Tap("Delete")
	r.Tap("Delete the skill")
	r.Eventually("the list without it", func() bool {
		return strings.Contains(r.Text(), "weekly-orders") && !strings.Contains(r.Text(), "invoices")
	})
	if _, err := os.Stat(path); err == nil {
		t.Error("the file is still there")
	}
	if r.Core.DeleteSkill("default", "../../policies/default") == nil {
		t.Error("a path was taken for a name")
	}

	r.Speak("ru")
	r.Open(New, "mail")
	r.See("gmail.search")
	r.Window.Resize(fyne.NewSize(680, 520))
	r.Picture("skills-ru")
	r.Tap("Открыть")
	if r.Picture("skills-code-ru"); strings.Contains(r.Text(), "Удалить") {
		t.Error("a built-in skill can be deleted")
	}
}

func TestASkillRunsUnderThePolicy(t *testing.T) {
	screentest.NeedWorker(t)
	r := screentest.New(t, map[string]string{"policies/default.toml": "version = 1\n"})
	skill := skills.Skill{Name: "double", Description: "Doubles input.n.", Code: `console.log("starting");
if (input.fail) throw new Error("no such order");
if (input.read) await api.tool("file_read", {path: "in/a.csv"});
while (input.spin);
return {twice: input.n * 2};`}
	save(r, skill)
	r.Open(New, "")
	r.Tap("Open")
	r.Tap("Run…")
	run := func(input string) {
		r.Entry(inputField).SetText(input)
		r.Tap("Run")
	}
	run(`{n: 1}`)
	r.See("line 1, column 2")
	run(`{"n": 21}`)
	r.See(`"twice": 42`, "starting")
	r.Picture("skills-run")
	run(`{"fail": true}`)
	r.See("The script failed", "no such order", "line 2", "starting")
	r.Picture("skills-failed")
	run(`{"read": true}`)
	r.See("no input folder")
	run(`{"spin": true}`)
	r.Eventually("a task", func() bool { return r.Core.Status().Tasks == 1 })
	r.Tap("Stop")
	if r.See("It was stopped"); r.Core.Status().Tasks != 0 {
		t.Error("the task goes on")
	}
	skill.Code = "return 'other'"
	save(r, skill)
	run("")
	r.See("has changed since you opened it")
}
