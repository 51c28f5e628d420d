package policies

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
)

// table reads typed values from a TOML table. Each reader leaves its
// destination, which holds the default, alone if the key is absent or wrong.
// The keys that were asked for are the valid ones.
type table struct {
	*value
	doc   *document
	name  string
	known map[string]bool
}

func (d *document) open(v *value, name string) *table {
	t := &table{value: v, doc: d, name: name, known: map[string]bool{}}
	d.tables = append(d.tables, t)
	return t
}

func (t *table) nameOf(key string) string {
	if key = clip(key); key == "" || strings.ContainsFunc(key, isInvisible) {
		key = strconv.Quote(key)
	}
	return strings.TrimPrefix(t.name+"."+key, ".")
}

func isInvisible(r rune) bool { return !unicode.IsPrint(r) }

func (t *table) has(key string) bool { return t.fields[key] != nil }

// fail reports a fault at a key's value, or at the table if the key is absent.
func (t *table) fail(key, format string, args ...any) {
	at := t.at
	if v := t.fields[key]; v != nil {
		at = v.at
	}
	t.doc.fail(at, "%s %s", t.nameOf(key), fmt.Sprintf(format, args...))
}

func (t *table) require(key, example string) {
	if !t.has(key) {
		t.fail(key, "is missing; add %s = %s", key, example)
	}
}

// get returns the key's value if it is of one of the kinds, which want describes.
func (t *table) get(key, want string, kinds ...unstable.Kind) *value {
	t.known[key] = true
	v := t.fields[key]
	if v != nil && !slices.Contains(kinds, v.kind) {
		t.fail(key, "must be %s", want)
		return nil
	}
	return v
}

func (t *table) rejectUnknownKeys() {
	for _, key := range t.keys {
		if t.known[key] || t.doc.full() {
			continue
		}
		var known []string
		for name := range t.known {
			known = append(known, name)
		}
		slices.Sort(known)
		place, hint := "", fmt.Sprintf("did you mean %q?", nearest(key, known))
		if t.name != "" {
			place = " in [" + t.name + "]"
		}
		if i := slices.IndexFunc(t.doc.tables, func(other *table) bool { return other.known[key] }); i >= 0 {
			if home := t.doc.tables[i].name; home != "" {
				hint += " Or move it to [" + home + "]"
			} else {
				hint += " Or move it to the top of the file"
			}
		}
		t.doc.fail(t.fields[key].keyAt, "unknown key %s%s; %s", quote(key), place, hint)
	}
}

// checkVersion fails for a file of another version, whose other keys would mean nothing here.
func (t *table) checkVersion() error {
	v := t.get("version", "the number 1, with no quotes", unstable.Integer)
	if v != nil && v.text != "1" {
		t.doc.fail(v.at, "unknown version %s; this Gatehouse reads version = 1, so update it or correct the file", clip(v.text))
		return t.doc.faults[0]
	}
	if !t.has("version") && len(t.keys) > 0 {
		t.doc.fail(0, "version is missing; begin the file with version = 1")
	}
	return nil
}

// table returns an empty table if the key is absent.
func (t *table) table(key string) *table {
	v := t.get(key, "a table, written ["+t.nameOf(key)+"]", unstable.Table)
	if v == nil {
		v = &value{at: t.at}
	}
	return t.doc.open(v, t.nameOf(key))
}

// named reads a table of tables, such as [services.NAME].
func named[T any](t *table, read func(*table) T) map[string]T {
	out := map[string]T{}
	for _, name := range t.keys {
		if t.fields[name].kind != unstable.Table {
			t.get(name, "inside a named table, such as ["+t.name+".example]")
			continue
		}
		out[name] = read(t.table(name))
	}
	return out
}

func (t *table) text(key string, dst *string) bool {
	v := t.get(key, "text in quotes", unstable.String)
	if v == nil || !t.isPlain(key, v) {
		return false
	}
	*dst = v.text
	return true
}

// isPlain refuses control characters, which are how "C:\temp\new" is read, and any other escape just after a drive.
func (t *table) isPlain(key string, v *value) bool {
	if !strings.ContainsFunc(v.text, unicode.IsControl) && !singleBackslash.MatchString(v.raw) {
		return true
	}
	if mended := literalPaths(v.raw); mended != v.raw && !strings.ContainsFunc(mended, isInvisible) {
		t.doc.fail(v.at, "%s has a control character or another escape, since a backslash in double quotes begins one; write %s", t.nameOf(key), clip(mended))
	} else {
		t.doc.fail(v.at, "%s has a control character", t.nameOf(key))
	}
	return false
}

// each calls read for each text in a list, and reports whether the list is there.
func (t *table) each(key, noun string, read func(text string) error) bool {
	want := `a list, such as ["a", "b"]`
	if v := t.fields[key]; v != nil && v.kind == unstable.String {
		want = "a list; write [" + quote(v.text) + "]"
	}
	list := t.get(key, want, unstable.Array)
	if list == nil {
		return false
	}
	for _, item := range list.items {
		switch {
		case t.doc.full():
		case item.kind != unstable.String:
			t.doc.fail(item.at, "each item of %s must be text in quotes", t.nameOf(key))
		case t.isPlain(key, item):
			if err := read(item.text); err != nil {
				t.doc.fail(item.at, "bad %s %s in %s: %v", noun, quote(item.text), t.nameOf(key), err)
			}
		}
	}
	return true
}

// list reads texts, each of which clean checks and respells.
func list[T any](t *table, key, noun string, dst *[]T, clean func(string) (T, error)) bool {
	var items []T
	found := t.each(key, noun, func(text string) error {
		item, err := clean(text)
		if err == nil {
			items = append(items, item)
		}
		return err
	})
	if found {
		*dst = items
	}
	return found
}

func (t *table) texts(key string, dst *[]string) {
	list(t, key, "item", dst, func(text string) (string, error) { return text, nil })
}

func (t *table) patterns(key string, d dialect, dst *Patterns) {
	var parsed []*pattern
	if list(t, key, "pattern", &parsed, func(text string) (*pattern, error) { return parsePattern(text, d) }) {
		*dst = newPatterns(parsed)
	}
}

func (t *table) choice(key string, dst *string, choices ...string) bool {
	want := `"` + strings.Join(choices, `" or "`) + `"`
	v := t.get(key, want, unstable.String)
	if v == nil {
		return false
	}
	word := strings.ToLower(strings.TrimSpace(v.text))
	if !slices.Contains(choices, word) {
		if slices.Contains([]string{"deny", "ask", "block", "never", "none", "no", "off", "false"}, word) {
			// Whoever wrote that did not mean to allow.
			choices = slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == "allow" })
		}
		t.fail(key, "must be %s, not %s; did you mean %q?", want, quote(v.text), nearest(word, choices))
		return false
	}
	*dst = word
	return true
}

func (t *table) verdict(key string, dst *Verdict) { t.verdictAmong(key, dst, "allow", "ask", "deny") }

func (t *table) verdictAmong(key string, dst *Verdict, choices ...string) {
	var word string
	if t.choice(key, &word, choices...) {
		*dst = verdicts[word]
	}
}

func (t *table) boolean(key string, dst *bool) {
	if v := t.get(key, "true or false, with no quotes", unstable.Bool); v != nil {
		*dst = v.text == "true"
	}
}

func integer[T int | int64](t *table, key string, dst *T, least, most T) {
	want := fmt.Sprintf("a whole number from %d to %d", least, most)
	if v := t.get(key, want+", with no quotes", unstable.Integer); v != nil {
		n, err := strconv.ParseInt(v.text, 0, 64)
		if err != nil || n < int64(least) || n > int64(most) {
			t.fail(key, "must be %s", want)
			return
		}
		*dst = T(n)
	}
}

func (t *table) money(key string, dst *Money) {
	if v := t.get(key, "a number of dollars with no quotes, such as 1.50", unstable.Integer, unstable.Float); v != nil {
		amount, err := parseMoney(v.text)
		if err != nil {
			t.fail(key, "%v", err)
			return
		}
		*dst = amount
	}
}

func (t *table) size(key string, dst *Size, least Size) {
	if v := t.get(key, `a size in quotes, such as "100MiB"`, unstable.String); v != nil {
		switch n, err := parseQuantity(v.text, sizeUnits); {
		case err != nil:
			t.fail(key, `must be a size such as "100MiB": %v`, err)
		case n < float64(least) || n > float64(maxSize):
			t.fail(key, "must be from %s to %s", least, maxSize)
		default:
			*dst = Size(n)
		}
	}
}

func (t *table) duration(key string, dst *time.Duration, mostDays int) {
	if v := t.get(key, `a time in quotes, such as "90s", "15m" or "30d"`, unstable.String); v != nil {
		switch n, err := parseQuantity(v.text, timeUnits); {
		case err != nil:
			t.fail(key, `must be a time such as "90s", "15m" or "30d": %v`, err)
		case n < float64(time.Millisecond) || n > float64(mostDays)*float64(day):
			t.fail(key, "must be from 1ms to %dd", mostDays)
		default:
			*dst = time.Duration(n)
		}
	}
}
