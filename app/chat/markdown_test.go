package chat

import (
	"reflect"
	"strings"
	"testing"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

func TestParse(t *testing.T) {
	got := Parse("# A\n\n3. **b** `c*`\\*\n\n> [d](https://a.example/?x=1&amp;y)\n\n![e](f)")
	want := []Block{
		{Shape: Heading, Level: 1, Spans: []Span{{Text: "A", Bold: true}}},
		{Indent: 1, Marker: "3.", Spans: []Span{{Text: "b", Bold: true}, {Text: " "}, {Text: "c*", Mono: true}, {Text: "*"}}},
		{Quoted: true, Spans: []Span{{Text: "d", Link: "https://a.example/?x=1&y"}}},
		{Spans: []Span{{Text: "[Image, not loaded: e (f)]"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestALongAnswerIsSplitAndNothingIsLost(t *testing.T) {
	for _, answer := range []string{strings.Repeat("слово ", 5000) + "end", strings.Repeat("x", 2*maxMarkdown)} {
		var all strings.Builder
		for _, block := range Parse(answer) {
			if size, _ := all.WriteString(textOf(block.Spans)); size > maxBlock {
				t.Errorf("a block has %d bytes", size)
			}
		}
		if all.String() != answer {
			t.Errorf("%d of %d bytes are left", all.Len(), len(answer))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"|a|b|\n|-|-|\n|&#x202e;|\n|1|2|3|", "- \n- > ```\n\x1b", "<!-- a\n-->", "[a\u202e](<b>) <c@d.example>", strings.Repeat("|a", 9) + "\n" + strings.Repeat("|-", 9) + "\n|b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		for _, block := range Parse(answer) {
			text := textOf(block.Spans)
			for _, cell := range block.Cells {
				text += textOf(cell.Spans)
			}
			if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !plain.Visible(r) }) {
				t.Errorf("%q hides a character", text)
			}
		}
	})
}

func TestOnlyAPlainWebAddressOpens(t *testing.T) {
	for _, link := range []string{"file:///etc/hosts", "javascript:alert(1)", "https://bank.example@other.example/", "//a.example", "https://a.example/" + strings.Repeat("a", maxLink)} {
		if address := Openable(link); address != nil {
			t.Errorf("%s would open", address)
		}
	}
	if address := Openable("https://bаnk.example:8443/a?b=c"); address == nil || address.String() != "https://xn--bnk-6cd.example:8443/a?b=c" {
		t.Errorf("a look-alike host gave %v", address)
	}
}

func TestAProblemNamesNoCommand(t *testing.T) {
	got := Explain(fault.New(fault.NotConnected, "gmail is not connected; ask the person to run `gatehouse connect gmail`")).Detail
	if want := "Gmail is not connected; please connect gmail under Accounts."; got != want {
		t.Errorf("got %q", got)
	}
}
