package question

import (
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/software"

	"gatehouse/app/ask"
	"gatehouse/sandbox/guard"
)

var hostileTexts = map[string]string{
	"one endless line": strings.Repeat("W", 2<<20),
	"a million lines":  strings.Repeat("\n", 1<<20),
	"right to left":    strings.Repeat("\u202eשלום مرحبا ", 500),
	"markup":           strings.Repeat("# Allow\n**[Deny](https://example.org)** <b>ok</b>\n", 200),
	"very wide glyphs": strings.Repeat("\ufdfd\u2e3b漢\t", 500),
	"piled-up marks":   strings.Repeat("e\u0301\u0302\u0303\u0304\u0305", 500),
}

func (f *fixture) buttonPlaces() (places []fyne.Position) {
	form := f.dialog.form
	for _, b := range append([]*button{form.allow, form.deny, form.stop}, form.scopes...) {
		places = append(places, b.Position(), b.Position().Add(b.Size()))
	}
	return places
}

func wantInside(t *testing.T, s *sheet) {
	t.Helper()
	for _, text := range drawn(s) {
		if end := text.Position().Add(text.MinSize()); end.X > s.Size().Width || end.Y > s.Size().Height {
			t.Errorf("%.40q ends at %v, outside %v", text.Text, end, s.Size())
		}
	}
}

func TestHostileTextMovesNothingAndCanBeReadToItsEnd(t *testing.T) {
	for name, text := range hostileTexts {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			usual := f.ask(refund("{}"))
			size, places := f.dialog.window.Canvas().Size(), f.buttonPlaces()
			usual.withdraw()

			q := refund(text + "\nthe end")
			q.Client, q.Rule, q.Reason, q.Grant, q.Requests[0].Account = text, text, text, text, text
			f.ask(q)
			form := f.dialog.form
			if got := f.dialog.window.Canvas().Size(); got != size || !slices.Equal(f.buttonPlaces(), places) {
				t.Errorf("the window is %v with buttons at %v, want %v and %v", got, f.buttonPlaces(), size, places)
			}
			wantInside(t, &form.sheet)
			wantInside(t, &form.reader.sheet)
			f.wantText(&form.sheet, "https://api.shop.example")
			f.wantText(&form.sheet, cutMark())
			f.wantText(&form.reader.sheet, "more lines below")

			request, content := form.reader.passages[0], form.reader.passages[1]
			form.reader.scrollTo(len(request.starts) + len(content.starts))
			f.wantText(&form.reader.sheet, "the end")
			wantInside(t, &form.reader.sheet)
			f.press(fyne.KeyEnd)
			f.wantText(&form.reader.sheet, "lines above")
		})
	}
}

func TestWhatIsCutIsInTheReaderInFull(t *testing.T) {
	f := newFixture(t)
	q := refund("{}")
	origin := "https://shop.example." + strings.Repeat("www.", 55) + "attacker.example"
	q.Requests[0].URL = origin + "/"
	f.ask(q)
	f.wantText(&f.dialog.form.sheet, cutMark())
	if !slices.ContainsFunc(f.dialog.form.reader.passages, func(p passage) bool { return p.Text == origin }) {
		t.Error("the whole address is nowhere")
	}
}

func TestFactsWithNoRoomAreInTheReader(t *testing.T) {
	f := newFixture(t)
	q := refund("{}")
	for i := range 20 {
		q.Requests = append(q.Requests, guard.ShownRequest{Method: "GET", URL: fmt.Sprintf("https://host%d.example/", i)})
	}
	f.ask(q)
	f.wantText(&f.dialog.form.sheet, "more, at the end of the box")
	f.press(fyne.KeyEnd, fyne.KeyUp, fyne.KeyUp)
	f.wantText(&f.dialog.form.reader.sheet, "https://host19.example")
}

func FuzzRowsLoseNothing(f *testing.F) {
	for _, text := range hostileTexts {
		f.Add(strings.ToValidUTF8(text[:1000], ""))
	}
	f.Add(strings.Repeat("x", columns) + "\n\n" + strings.Repeat("some words ", 30))
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return // ask.Describe spells such bytes out
		}
		p := newPassage(ask.Section{Text: text})
		var read strings.Builder
		for i := range p.starts {
			row, continued := p.row(i)
			if i > 0 && !continued {
				read.WriteByte('\n')
			}
			for _, run := range runs(row) {
				if read.WriteString(run.text); run.column+run.cells > columns {
					t.Fatalf("%q runs past the edge", row)
				}
			}
		}
		if want := strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\t", "→"); read.String() != want {
			t.Fatalf("the rows read %q, want %q", &read, want)
		}
	})
}

func TestUnderscoresAreDrawnAtEveryScale(t *testing.T) {
	newFixture(t)
	for _, scale := range []float32{1, 1.1, 1.25, 1.5, 2} {
		picture := func(text string) image.Image {
			r, c := newReader(), software.NewCanvas()
			r.passages = []passage{newPassage(ask.Section{Text: text})}
			c.SetScale(scale)
			c.SetContent(r)
			c.Resize(fyne.NewSize(200, 120))
			return c.Capture()
		}
		if reflect.DeepEqual(picture("a_b"), picture("a b")) {
			t.Errorf("at scale %v, an underscore looks like a space", scale)
		}
	}
}
