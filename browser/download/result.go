package download

import (
	"errors"
	"fmt"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
)

// Result is how one download stands: under way, failed, or else kept.
type Result struct {
	// Name is the safe form of the name that the site gave it.
	Name    string
	Running bool
	// File is the file that was kept. While it runs, only its Size is set, to what has come.
	File files.File
	// Err says why it was not kept, and Rule names the rule if one refused it.
	Err  *fault.Error
	Rule string
}

func resultOf(name string, file files.File, err error) Result {
	result := Result{Name: name, File: file}
	if err != nil {
		result.Err = fault.From(err, fault.Network)
	}
	if refusal, ok := errors.AsType[*files.Refusal](err); ok {
		result.Rule = refusal.Rule
	}
	return result
}

// Text returns one line for the agent.
func (r Result) Text() string {
	size := policies.Size(r.File.Size).About()
	switch {
	case r.Running:
		return fmt.Sprintf("Still downloading or checking %q (%s so far); a later result will say how it ended", r.Name, size)
	case r.Err != nil:
		return fmt.Sprintf("Did not download %q: %v", r.Name, r.Err)
	}
	return fmt.Sprintf("Downloaded %q (%s, sha256 %s)", r.File.Path, size, r.File.SHA256)
}
