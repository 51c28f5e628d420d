// Package translations holds the interface in French and Russian, and gives package say
// the system's language through Fyne's lang. The translations are model-made.
//
// A file PART.LANGUAGE.json maps each English format to its translation or, for
// say.Count, the English plural to an object of that language's plural forms.
package translations

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	_ "gatehouse/app/ui/clocale" // runs before Fyne is initialised
	"gatehouse/internal/say"
)

//go:embed *.json
var files embed.FS

// prefix keeps our keys apart from Fyne's own, and from the words that its format reserves.
const prefix = "gatehouse:"

// Load makes package say speak the system's language, or English if there is no translation.
func Load() error {
	say.Use(nil)
	language, _, _ := strings.Cut(lang.SystemLocale().String(), "-")
	messages, err := read(language)
	if err != nil || len(messages) == 0 {
		return err
	}
	keyed := map[string]json.RawMessage{}
	for english, translation := range messages {
		keyed[prefix+english] = translation
	}
	data, err := json.Marshal(keyed)
	if err == nil {
		err = lang.AddTranslationsForLocale(data, fyne.Locale(language))
	}
	if err != nil {
		return fmt.Errorf("load the translation into %s: %w", language, err)
	}
	say.Use(fyneLang{})
	return nil
}

// read joins a language's files.
func read(language string) (map[string]json.RawMessage, error) {
	names, err := fs.Glob(files, "*."+language+".json")
	if err != nil {
		return nil, err
	}
	messages := map[string]json.RawMessage{}
	for _, name := range names {
		data, err := files.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &messages)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
	}
	return messages, nil
}

type fyneLang struct{}

func (fyneLang) Text(english string) string { return lang.X(prefix+english, english) }

func (fyneLang) Count(english string, n int) string { return lang.XN(prefix+english, english, n) }
