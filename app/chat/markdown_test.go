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

func TestNoWordsAreHidden(t *testing.T) {
	for _, answer := range []string{
		"a\n\n[b]: c 'unseen'", "a [b](c 'unseen')", "a [](unseen)", "![a](b 'unseen')", "```sh unseen\na\n```", "|a|\n|-|\n|b|unseen|", "a <!-- unseen -->",
		"a\n\n" + strings.Repeat("|unseen", maxColumns+1) + "\n" + strings.Repeat("|-", maxColumns+1),
	} {
		shown := ""
		for _, block := range Parse(answer) {
			shown += textOf(block.Spans)
		}
		if !strings.Contains(shown, "unseen") {
			t.Errorf("%q is shown as %q", answer, shown)
		}
	}
}

func TestWhatIsTooCostlyIsShownAsWritten(t *testing.T) {
	many := strings.Repeat
	for name, answer := range map[string]string{
		"quotes": many(">", 50_000) + "a", "lists": many("- ", 50_000) + "a", "images": many("![", 9000) + many("](a)", 9000),
		"paragraphs": many("a\n\n", 9000), "short rows": many("|a", 1500) + "\n" + many("|-", 1500) + many("\nb", 1500),
		"a long cell": "|a|\n|-|\n|" + many("b", 50_000),
	} {
		var all strings.Builder
		for _, block := range Parse(answer) {
			all.WriteString(textOf(block.Spans))
		}
		if all.String() != answer {
			t.Errorf("%s: %d bytes are shown for %d", name, all.Len(), len(answer))
		}
	}
	if blocks := Parse("| a | b |\n|---|--:|\n| `c\\|d` |"); len(blocks) != 2 || textOf(blocks[1].Cells[0].Spans) != "c|d" {
		t.Errorf("a small table gave %+v", blocks)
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
