package xtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// A phrase is some words on one line of the screen, such as a button's label.
type phrase struct {
	text     string
	area     image.Rectangle
	strength int
}

// phrases reads an area of the screen. Tesseract is given only those that it has not seen before,
// and is spared if the others are enough: a countdown would have it run at every look.
func (d *Desktop) phrases(t testing.TB, area image.Rectangle, enough func([]phrase) bool) []phrase {
	t.Helper()
	need(t, installed("tesseract"))
	picture, err := d.Picture(area)
	check(t, err)
	ink := inkOf(picture, d.Scale)
	var found []phrase
	var keys, unread [][sha256.Size]byte
	var files []string
	for _, area := range phrasesIn(ink, d.Scale) {
		page, strength := scan(ink, area, d.Scale)
		file := fmt.Sprintf("P5 %d %d 255\n%s", page.Rect.Dx(), page.Rect.Dy(), page.Pix)
		key := sha256.Sum256([]byte(file))
		if _, known := d.read[key]; !known && !slices.Contains(unread, key) {
			unread, files = append(unread, key), append(files, fmt.Sprintf("phrase-%d.pgm", len(files)))
			check(t, d.write(files[len(files)-1], file))
		}
		found, keys = append(found, phrase{d.read[key], area, strength}), append(keys, key)
	}
	if enough != nil && enough(found) {
		return found
	}
	for i, text := range d.recognise(t, files) {
		d.read[unread[i]] = strings.TrimSpace(text)
	}
	for i, key := range keys {
		found[i].text = d.read[key]
	}
	return found
}

func (d *Desktop) recognise(t testing.TB, files []string) []string {
	t.Helper()
	if len(files) == 0 {
		return nil
	}
	check(t, d.write("phrases.txt", strings.Join(files, "\n")+"\n"))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := d.command(ctx, "tesseract", "phrases.txt", "-", "--psm", "7", "--oem", "1", "-c", "tessedit_do_invert=0")
	cmd.Dir = d.home
	out, err := cmd.Output()
	pages := strings.Split(string(out), "\f")
	if err != nil || len(pages) < len(files) {
		t.Fatalf("tesseract read %d of %d phrases: %v", len(pages), len(files), err)
	}
	return pages[:len(files)]
}

// letters keeps what tesseract reads reliably, and makes one of the characters that it confuses.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case r == 'i' || r == '1' || r == '|':
			return 'l'
		case r == '0':
			return 'o'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		}
		return -1
	}, text)
}

// iconLetters is how many letters an icon or a corner beside a label may be read as.
const iconLetters = 3

// labelled returns the phrases that say label, the likeliest first: one with no other
// letters, and then one that is not dimmed. A label that ends in * is the start of its phrase.
func labelled(all []phrase, label string) []phrase {
	want := letters(label)
	extra := func(p phrase) int {
		before, after, found := strings.Cut(letters(p.text), want)
		switch {
		case !found:
			return iconLetters + 1
		case strings.HasSuffix(label, "*"):
			return len(before)
		}
		return len(before) + len(after)
	}
	all = slices.DeleteFunc(slices.Clone(all), func(p phrase) bool { return extra(p) > iconLetters })
	slices.SortStableFunc(all, func(a, b phrase) int { return 256*(extra(a)-extra(b)) + b.strength/32 - a.strength/32 })
	return all
}

// stillAt is satisfied by a label that is where it was last seen.
func stillAt(label string, last image.Point) func([]phrase) bool {
	return func(all []phrase) bool {
		return slices.ContainsFunc(labelled(all, label), func(p phrase) bool { return middle(p.area) == last })
	}
}

func (w *Window) phrases(t testing.TB, enough func([]phrase) bool) []phrase {
	t.Helper()
	w.Raise(t)
	return w.desktop.phrases(t, w.Area(), enough)
}

// Shows reports whether one line of the window has this text in it.
func (w *Window) Shows(t testing.TB, text string) bool {
	t.Helper()
	shown := func(all []phrase) bool {
		return slices.ContainsFunc(all, func(p phrase) bool { return strings.Contains(letters(p.text), letters(text)) })
	}
	return shown(w.phrases(t, shown))
}

// Await waits until the window Shows each text.
func (w *Window) Await(t testing.TB, texts ...string) {
	t.Helper()
	for _, text := range texts {
		w.await(t, text, func() bool { return w.Shows(t, text) })
	}
}

func (w *Window) await(t testing.TB, text string, done func() bool) {
	t.Helper()
	if within(patience, done) {
		return
	}
	var read []string
	for _, p := range w.phrases(t, nil) {
		read = append(read, p.text)
	}
	t.Fatalf("gave up looking for %q; %s, and the window reads %q", text, w.desktop.evidence(), read)
}

// Where waits for a label to show and keep its place, and returns its middle. If there are
// several, it is the one most nearly level with the label beside, if that is given.
func (w *Window) Where(t testing.TB, label string, beside ...string) image.Point {
	t.Helper()
	var last image.Point
	w.await(t, label, func() bool {
		all := w.phrases(t, stillAt(label, last))
		found := labelled(all, label)
		for _, other := range beside {
			anchors := labelled(all, other)
			if len(anchors) == 0 {
				return false
			}
			apart := func(p phrase) int { return max(p.area.Min.Y-anchors[0].area.Min.Y, anchors[0].area.Min.Y-p.area.Min.Y) }
			slices.SortStableFunc(found, func(a, b phrase) int { return apart(a) - apart(b) })
		}
		if len(found) == 0 {
			return false
		}
		before := last
		last = middle(found[0].area)
		return last == before
	})
	return last
}

// Click clicks a label once, Where it is.
func (w *Window) Click(t testing.TB, label string, beside ...string) {
	t.Helper()
	w.desktop.ClickAt(t, w.Where(t, label, beside...))
}

// ClickUntil clicks a label again and again, for as long as it shows, until that has had its effect.
func (w *Window) ClickUntil(t testing.TB, label string, done func() bool) {
	t.Helper()
	last := w.Where(t, label)
	w.desktop.Repeat(t, fmt.Sprintf("a click on %q to count", label), func() {
		if found := labelled(w.phrases(t, stillAt(label, last)), label); len(found) > 0 && !done() {
			w.desktop.ClickAt(t, middle(found[0].area))
		}
	}, done)
}
