package cli

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/store"
)

func TestALogLineIsOnlyText(t *testing.T) {
	line := logLine(journal.Row{Type: "request", Fields: []byte(`{"url":"a decision=allow","reason":"\u001b[2J\n` + "\u202e\u009b" + `"}`)})
	if strings.ContainsAny(line, "\x1b\n\u202e\u009b") || !strings.Contains(line, `"a decision=allow"`) {
		t.Errorf("%q", line)
	}
}

func TestLogVerifyFailsOnAnEditedRow(t *testing.T) {
	dir := t.TempDir()
	out, err := os.Create(filepath.Join(dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	env := &environment{home: home.Home{Config: dir, Data: dir}}
	db, err := store.Open(env.home.Database())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	j := journal.New(db)
	j.Note("stop", nil)
	j.Close()
	if _, err := db.Exec(`UPDATE journal SET type = 'resume'`); err != nil {
		t.Fatal(err)
	}
	command := logVerifyCommand(env)
	command.SetArgs([]string{})
	command.SetOut(out)
	command.SetErr(out)
	err = command.Execute()
	if text, _ := os.ReadFile(out.Name()); err == nil || exitCode(err) != exitFailed || !strings.Contains(string(text), "row 1: this row was edited") {
		t.Errorf("%v: %s", err, text)
	}
}

func TestTheHiddenPromptsKeys(t *testing.T) {
	long := strings.Repeat("k", 6000)
	for typed, want := range map[string]string{"ab\x7fc\r": "ac", "x\x15y\n": "y", "\n" + long + "\r": long, "key\x03\r": "", "key": ""} {
		if got, err := readHidden(bufio.NewReader(strings.NewReader(typed)), false); got != want || (err != nil) != (want == "") {
			t.Errorf("%.20q: %.20q, %v", typed, got, err)
		}
	}
}

func FuzzALogLineIsOneVisibleLine(f *testing.F) {
	for _, seed := range []string{``, `[1]`, `{"url":"a b","n":{"x":1}}`, "{\"a\\n\":\"\u202e\"}", `{"cut":`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, fields []byte) {
		if line := logLine(journal.Row{Fields: fields}); strings.ContainsFunc(line, unicode.IsControl) || strings.ContainsRune(line, '\u202e') {
			t.Errorf("%q gives %q", fields, line)
		}
	})
}
