package policies

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestEditSettingsKeepsTheRestOfTheFile(t *testing.T) {
	const top = "version = 1\n"
	timeout, noTimeout := Setting{"ask", "timeout", 90 * time.Minute}, Setting{"ask", "timeout", nil}
	for _, c := range []struct {
		before, after string
		changes       []Setting
	}{
		{"", top + "\n[ask]\ntimeout = \"90m\"\n", []Setting{timeout}},
		{"", "", []Setting{noTimeout}},
		{top + "[ask] # why\ntimeout  = '1m' # short\n", top + "[ask] # why\ntimeout  = \"90m\" # short\n", []Setting{timeout}},
		{top + "[ask] # why\ntimeout = '1m' # short\n", top + "# why\n# short\n", []Setting{noTimeout}},
		{top + "ask.timeout = '90m'", top + "ask.timeout = '90m'", []Setting{timeout}},
		{top + "ask = { timeout = '1m', pending_after = '1s' }\n", top + "ask = { pending_after = '1s' }\n", []Setting{noTimeout}},
		{top + "ask = { pending_after = '1s', timeout = '1m' }\n", top + "ask = { pending_after = '1s' }\n", []Setting{noTimeout}},
		{"\ufeffversion = 1\r\n[cost]\r\nglobal = 3\r\n", "\ufeffversion = 1\r\n[cost]\r\nglobal = 25.50\r\n", []Setting{{"cost", "global", 25*Dollar + Dollar/2}}},
		{top, top + "\n[browser]\npath = \"C:\\\\a\\\" [x]\"\n", []Setting{{"browser", "path", "C:\\a\" [x]"}}},
		{top + "[model]\nname = 'm'\n[model.price]\ninput = 1\noutput = 2\n", top + "[model]\nname = 'm'\n", []Setting{{"model", "price", nil}}},
	} {
		if got, err := EditSettings([]byte(c.before), c.changes...); err != nil || string(got) != c.after {
			t.Errorf("%q became %q, %v; want %q", c.before, got, err, c.after)
		}
	}
}

func TestEditSettingsTellsABadValueFromABadFile(t *testing.T) {
	_, err := EditSettings(nil, Setting{"window", "theme", "pink"})
	if _, ok := errors.AsType[*ValueError](err); !ok || !strings.Contains(err.Error(), "window.theme") {
		t.Errorf("a bad value: %v", err)
	}
	_, err = EditSettings([]byte("version = 1\n[ask"), Setting{"window", "theme", "dark"})
	if fault, ok := errors.AsType[*FileError](err); !ok || fault.Line != 2 {
		t.Errorf("a bad file: %v", err)
	}
}

func TestAnyRunOfSettingsEditsWorksInAnyLayout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, layout := range []string{
		"[model]\nname = 'a'\n[model.price]\ninput = 1\noutput = 1",
		"model.name = 'a'\nmodel.price.input = 1\nmodel.price.output = 1\n",
		"model = { name = 'a', price = { input = 1, output = 1 } }\n",
		"[model]\nprice = { input = 1, output = 1 }\nname = '''a'''\n",
	} {
		for range 20 {
			source, name, price := []byte("# mine\nversion = 1\n"+layout), "a", any(Dollar)
			for range 6 {
				var changes []Setting
				if random.IntN(2) == 0 {
					value := []any{nil, "b", "c # d"}[random.IntN(3)]
					name, _ = value.(string)
					changes = []Setting{{"model", "name", value}}
				} else {
					price = []any{nil, 2 * Dollar, Money(1)}[random.IntN(3)]
					changes = []Setting{{"model.price", "input", price}, {"model.price", "output", price}}
				}
				edited, err := EditSettings(source, changes...)
				if err != nil {
					t.Fatalf("%v in %q: %v", changes, source, err)
				}
				source = edited
				s, err := ParseSettings("", source)
				if err != nil || s.Model.Name != name || (s.Model.Price == nil) != (price == nil) ||
					price != nil && s.Model.Price.Output != price || !strings.HasPrefix(string(source), "# mine\n") {
					t.Fatalf("after %v: %q, %v", changes, source, err)
				}
			}
		}
	}
}
