package vault

import (
	"encoding/json"
	"io"

	"gatehouse/internal/textfile"
	"gatehouse/sandbox/fault"
)

// ReadSecrets reads one JSON object of named secrets, in UTF-8 or UTF-16. A
// number counts as its digits, and a client file from Google's console as its
// client_id and client_secret. No error quotes the input.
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
	if client, ok := googleClient(values); ok {
		return client, nil
	}
	if string(values["type"]) == `"service_account"` {
		return nil, fault.New(fault.Invalid, `this is a service account's key: download the JSON of an OAuth client of type "Desktop app" instead`)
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

// googleClient leaves out the file's URLs: where secrets go is for the service to say.
func googleClient(values map[string]json.RawMessage) (map[string]string, bool) {
	for _, kind := range []string{"installed", "web"} {
		var client struct {
			ID     string `json:"client_id"`
			Secret string `json:"client_secret"`
		}
		if json.Unmarshal(values[kind], &client) == nil && client.ID != "" {
			return map[string]string{ClientID: client.ID, ClientSecret: client.Secret}, true
		}
	}
	return nil, false
}
