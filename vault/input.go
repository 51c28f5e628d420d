package vault

import (
	"encoding/json"
	"io"

	"gatehouse/internal/textfile"
	"gatehouse/sandbox/fault"
)

// ReadSecrets reads one JSON object of named secrets, in UTF-8 or UTF-16. A
// number counts as its digits. No error quotes the input.
func ReadSecrets(input io.Reader) (map[string]string, error) {
	data, err := io.ReadAll(io.LimitReader(input, maxValue+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxValue {
		return nil, fault.New(fault.Invalid, "the input is over the limit of %d KiB: give the secrets alone", maxValue>>10)
	}
	invalid := fault.New(fault.Invalid, `the input must be one JSON object of strings, such as {"key": "…"}`)
	var values map[string]json.RawMessage
	if data, err = textfile.Decode(data); err != nil || json.Unmarshal(data, &values) != nil {
		return nil, invalid
	}
	secrets := make(map[string]string, len(values))
	for name, value := range values {
		text := string(value)
		if !isNumber(text) && json.Unmarshal(value, &text) != nil || string(value) == "null" {
			return nil, invalid
		}
		secrets[name] = text
	}
	return secrets, nil
}
