package policies

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Setting is a change to one key of the settings.
type Setting struct {
	Table, Key string // as in "model.price" and "input"
	// Value is a string, an int, an int64, a float64, Money or a time.Duration. Nil removes the key, or the table of that name.
	Value any
}

// EditSettings makes the changes in a settings file's bytes, on the terms of AddAllow. If the
// result would not be good settings, the error is a *ValueError.
func EditSettings(source []byte, changes ...Setting) ([]byte, error) {
	if _, err := ParseSettings("the file as it is", source); err != nil {
		return nil, err
	}
	before, encode, err := decodeForEdit(source)
	if err != nil {
		return nil, err
	}
	text := before
	for _, change := range changes {
		if text, err = change.verified(text); err != nil {
			return nil, fmt.Errorf("cannot change %s.%s: %w", change.Table, change.Key, err)
		}
	}
	if text == before {
		return source, nil
	}
	edited := encode(text)
	if _, err := ParseSettings("", edited); err != nil {
		if fault, ok := errors.AsType[*FileError](err); ok {
			return nil, &ValueError{fault.Message}
		}
		return nil, err
	}
	return edited, nil
}

// ValueError says why the settings cannot have a value.
type ValueError struct{ Message string }

func (e *ValueError) Error() string { return e.Message }

// verified edits the text, and returns it only if it differs by this change alone.
func (s Setting) verified(text string) (string, error) {
	table := strings.Split(s.Table, ".")
	path := append(slices.Clone(table), s.Key)
	want, err := valuesByKey(text)
	if err != nil {
		return "", err
	}
	if s.Value == nil {
		maps.DeleteFunc(want, func(key string, _ any) bool { return strings.HasPrefix(key+".", spellKey(path)+".") })
		text = withoutKey(text, path)
		if !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool { return strings.HasPrefix(key, spellKey(table)+".") }) {
			text = withoutKey(text, table)
		}
	} else {
		value, err := spellValue(s.Value)
		if err != nil {
			return "", err
		}
		pair, err := valuesByKey(spellKey(path) + " = " + value)
		if err != nil || reflect.DeepEqual(want[spellKey(path)], pair[spellKey(path)]) {
			return text, err
		}
		if len(want) == 0 {
			text, want["version"] = withLineAtEnd(text, "version = 1"), int64(1)
		}
		maps.Copy(want, pair)
		text = withValue(text, table, path, value)
	}
	if got, err := valuesByKey(text); err != nil || !reflect.DeepEqual(got, want) {
		return "", errors.New("the file's layout allows no safe edit; change it by hand")
	}
	return text, nil
}

// valuesByKey decodes a document into its values, by their dotted keys.
func valuesByKey(text string) (map[string]any, error) {
	document, values := map[string]any{}, map[string]any{}
	err := toml.Unmarshal([]byte(text), &document)
	var collect func(path []string, table map[string]any)
	collect = func(path []string, table map[string]any) {
		for key, value := range table {
			path := append(slices.Clone(path), key)
			if inner, isTable := value.(map[string]any); isTable {
				collect(path, inner)
			} else {
				values[spellKey(path)] = value
			}
		}
	}
	collect(nil, document)
	return values, err
}

func spellValue(value any) (string, error) {
	switch value := value.(type) {
	case string:
		if !utf8.ValidString(value) {
			return "", errors.New("that is not UTF-8 text")
		}
		return spellString(value), nil
	case int, int64, float64:
		return fmt.Sprint(value), nil
	case Money:
		return strings.Replace(value.String(), "$", "", 1), nil
	case time.Duration:
		for _, unit := range []string{"d", "h", "m", "s"} {
			if n := timeUnits[unit]; int64(value)%n == 0 {
				return fmt.Sprintf(`"%d%s"`, int64(value)/n, unit), nil
			}
		}
		return fmt.Sprintf(`"%dms"`, value.Milliseconds()), nil
	}
	return "", fmt.Errorf("no setting takes a %T", value)
}

func withValue(text string, table, path []string, value string) string {
	for _, place := range findEditPlaces(text) {
		if slices.Equal(place.path, path) {
			return text[:place.value.start] + value + text[place.value.end:]
		}
	}
	return withNewKey(text, table, path, value)
}

// withoutKey removes a key, or a table with all its keys. Comments beside them stay.
func withoutKey(text string, path []string) string {
	for _, place := range slices.Backward(findEditPlaces(text)) {
		if keyStartsWith(place.path, path) {
			return withoutKey(place.removedFrom(text), path)
		}
	}
	return text
}

func (p editPlace) removedFrom(text string) string {
	if p.kind == unstable.Table {
		p.start = strings.LastIndexByte(text[:p.start], '[')
		p.end += strings.IndexByte(text[p.end:], ']') + 1
	}
	before, after := text[:p.start], strings.TrimLeft(text[p.end:], " \t")
	if p.inline {
		if rest, found := strings.CutPrefix(after, ","); found {
			return before + strings.TrimLeft(rest, " \t")
		}
		return strings.TrimSuffix(strings.TrimRight(before, " \t"), ",") + text[p.end:]
	}
	if line, rest, _ := strings.Cut(after, "\n"); strings.TrimSpace(line) == "" {
		return strings.TrimRight(before, " \t") + rest
	}
	return before + after
}
