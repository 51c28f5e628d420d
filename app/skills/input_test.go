package skills

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzInputTakesJustJSON(f *testing.F) {
	for _, seed := range []string{`{"a": 1}`, "\ufeff[1]", " ", "{\n\"é\": ", "{'a': 1}", "1 2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		value, err := Input(typed)
		text := strings.TrimPrefix(typed, "\ufeff")
		valid, blank := json.Valid([]byte(text)), strings.TrimSpace(text) == ""
		if (err == nil) != (valid || blank) || json.Valid(value) != valid {
			t.Errorf("%q gave %q: %v", typed, value, err)
		}
	})
}
