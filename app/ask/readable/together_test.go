package readable

import (
	"strings"
	"testing"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/guard"
)

func FuzzTogetherIsSafeToDraw(f *testing.F) {
	f.Add("?a=%0A", `{"a":{"b":1,"c":"\u202e"}}`, `{"a":{"b":2,"c":[]}}`)
	f.Add("/1", "a=1&b=%1B", "a=2&b=")
	f.Fuzz(func(t *testing.T, rest, first, second string) {
		const url, form = "https://shop.example/orders", "application/x-www-form-urlencoded"
		requests := []guard.ShownRequest{post(url, form, first), post(url+"/"+rest, form, second)}
		if fields := Form(requests[0]); fields != nil && len(fields) != strings.Count(first, "&")+1 {
			t.Errorf("%q has the fields %q", first, fields)
		}
		same, differences, _ := Together(requests)
		if text := same + "\n" + differences; plain.Text(text) != text {
			t.Errorf("this holds a hidden character: %q", text)
		}
	})
}
