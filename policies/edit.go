package policies

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// AddAllow adds a pattern to a service's `allow` list, or to the network's if
// service is "".
//
// Like each edit here, it takes and returns a policy file's bytes, keeps their
// comments, line ends and encoding, and returns them as they are if the file
// says so already. An error tells the person what to add by hand.
func AddAllow(source []byte, service, pattern string) ([]byte, error) {
	return addition{table: editedTable(service), key: "allow", item: pattern}.apply(source)
}

// AddService lets the policy's tasks use a service, on the default terms.
func AddService(source []byte, name string) ([]byte, error) {
	return addition{table: []string{"services", name}}.apply(source)
}

// AddInternal lets a host be at a private or loopback address.
func AddInternal(source []byte, host string) ([]byte, error) {
	return addition{table: editedTable(""), key: "internal", item: host}.apply(source)
}

// AddShareWith lets a service's data go to a destination. If service is "", the
// data is that of the internal hosts.
func AddShareWith(source []byte, service, destination string) ([]byte, error) {
	return AddShareWithIn(source, editedTable(service), destination)
}

// AddShareWithIn is AddShareWith for any source, whose table Rules.SharingTable gives.
func AddShareWithIn(source []byte, table []string, destination string) ([]byte, error) {
	return addition{table: table, key: "share_with", item: destination}.apply(source)
}

func editedTable(service string) []string {
	if service == "" {
		return []string{"network"}
	}
	return []string{"services", service}
}

// addition is an item for one of a table's lists or, with no key, the table itself.
type addition struct {
	table     []string
	key, item string
}

func (a addition) apply(source []byte) ([]byte, error) {
	edited, err := a.verified(source)
	switch {
	case err == nil:
		return edited, nil
	case a.key == "":
		return nil, fmt.Errorf("cannot add the line [%s] to the policy: %w", spellKey(a.table), err)
	}
	return nil, fmt.Errorf("cannot add %s = [%s] under [%s] in the policy: %w",
		a.key, spellString(a.item), spellKey(a.table), err)
}

// verified edits the text, and returns it only if it is a good policy that
// differs from the original by this addition alone.
func (a addition) verified(source []byte) ([]byte, error) {
	if !utf8.ValidString(a.item) || !utf8.ValidString(a.table[len(a.table)-1]) {
		return nil, errors.New("that is not UTF-8 text")
	}
	if _, err := ParsePolicy("the file as it is", source); err != nil {
		return nil, err
	}
	text, encode, err := decodeForEdit(source)
	if err != nil {
		return nil, err
	}
	want := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &want); err != nil {
		return nil, err
	}
	if len(want) == 0 {
		text, want["version"] = withLineAtEnd(text, "version = 1"), int64(1)
	}
	if changed, err := a.addTo(want); err != nil || !changed {
		return source, err
	}
	text = a.writeInto(text)
	var got map[string]any
	if err := toml.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
		return nil, errors.New("the file's layout allows no safe edit; add it by hand")
	}
	edited := encode(text)
	if _, err := ParsePolicy("the file as it would be", edited); err != nil {
		return nil, err
	}
	return edited, nil
}

// addTo makes the addition to a decoded document.
func (a addition) addTo(table map[string]any) (changed bool, err error) {
	for _, name := range a.table {
		inner, found := table[name].(map[string]any)
		if !found {
			inner, changed = map[string]any{}, true
			table[name] = inner
		}
		table = inner
	}
	if a.key == "" {
		return changed, nil
	}
	if changed && len(a.table) == 2 {
		// To name a service allows its reads, and a login loads it, which is more than was asked for.
		return false, errors.New("the policy does not name that service; add the service first")
	}
	items, _ := table[a.key].([]any)
	table[a.key] = append(items, a.item)
	return !slices.Contains(items, any(a.item)), nil
}
