package tools

import (
	"encoding/json"
	"testing"
)

func TestLikeArgumentsGetOneSpelling(t *testing.T) {
	for _, args := range []string{
		`{"code":"return 1","input":{"id":9007199254740993}}`,
		"{ \"input\": { \"id\": 9007199254740993 },\n \"code\": \"return 1\" }",
	} {
		got, err := runScriptTool.Check(json.RawMessage(args))
		if want := `{"code":"return 1","input":{"id":9007199254740993}}`; err != nil || string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func FuzzFetchArguments(f *testing.F) {
	f.Add(`{"url":"/a","headers":{"X":1,"Y":null},"body":{"a":[]},"method":null}`)
	f.Fuzz(func(t *testing.T, raw string) {
		checked, err := fetchTool.Check(json.RawMessage(raw))
		if err != nil {
			return
		}
		var args fetchArgs
		if err := json.Unmarshal(checked, &args); err != nil {
			t.Fatalf("%s passed the check, but: %v", checked, err)
		}
		if request, err := args.request(); err == nil && request.Method == "" {
			t.Fatalf("%s has no method", checked)
		}
	})
}

func TestABodyIsTextOnlyIfItDecodes(t *testing.T) {
	for _, c := range []struct{ body, contentType, want string }{
		{"\ufeffé", "application/json", "é"},
		{"\xff\xe0", "text/csv; charset=windows-1251", "яа"},
		{"\x89PNG\x00", "image/png", ""},
	} {
		if got, isText := asText([]byte(c.body), c.contentType); got != c.want || isText != (c.want != "") {
			t.Errorf("%q as %s gave %q, %v", c.body, c.contentType, got, isText)
		}
	}
}
