package tools

import "encoding/json"

// Ran reads the result of run_script or run_skill. A script that failed has only logs.
func (r Result) Ran() (returned json.RawMessage, logs []string, err error) {
	ran := struct {
		Result json.RawMessage `json:"result"`
		Logs   []string        `json:"logs"`
	}{Logs: r.Logs}
	if r.Error == nil {
		err = json.Unmarshal(r.Value, &ran)
	}
	return ran.Result, ran.Logs, err
}
