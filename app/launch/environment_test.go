package launch

import (
	"testing"

	"gatehouse/app/home"
)

func TestAProxysPasswordIsNeverNoted(t *testing.T) {
	h, err := home.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, value string
		noted       bool
	}{
		{"HTTPS_PROXY", "http://proxy.example:8080", true},
		{"HTTPS_PROXY", "user:secret@proxy.example", false},
		{"HTTPS_PROXY", "http://user:12#secret@proxy.example", false},
		{"HTTPS_PROXY", "http://user:12/secret@proxy.example", false},
		{"XDG_CONFIG_HOME", `C:\Users\user@example\config`, true},
	} {
		t.Setenv(c.name, c.value)
		if NoteEnvironment(h); (readNote(h)[c.name] == c.value) != c.noted {
			t.Errorf("for %s, the note has %q", c.value, readNote(h)[c.name])
		}
	}
}
