package tools

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzCut(f *testing.F) {
	f.Add(`"`, `a line\n`, `"`)
	f.Add(`[`, `{"id":"\ud83d","a":[1, 2]}, `, `0]`)
	f.Add(`{"`, "注", `":1}`)
	f.Add(`{"`, "\xe6\xb3(", `":1}`)
	f.Fuzz(func(t *testing.T, start, repeated, end string) {
		value := []byte(`{"result":[` + start + strings.Repeat(repeated, 1+2*resultBudget/(1+len(repeated))) + end + `]}`)
		// A result's members are Gatehouse's own, and few.
		if json.Unmarshal(value, new(any)) == nil && len(parts(value)) == 1 {
			cutAll(t, json.RawMessage(value))
		}
	})
}
