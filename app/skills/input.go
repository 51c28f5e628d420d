package skills

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"gatehouse/internal/say"
)

// Input checks what a person typed as a skill's input. Nothing at all gives nil.
func Input(text string) (value json.RawMessage, err error) {
	if text = strings.TrimPrefix(text, "\ufeff"); strings.TrimSpace(text) == "" {
		return nil, nil
	}
	err = json.Unmarshal([]byte(text), &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(0, syntax.Offset-1)]
		column := utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]) + 1
		return nil, errors.New(say.Text("The input is not JSON: look at line %d, column %d. Write it as in %s.",
			strings.Count(before, "\n")+1, column, `{"name": "text", "limit": 5}`))
	}
	return value, err
}
