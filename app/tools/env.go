package tools

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"gatehouse/app/skills"
	"gatehouse/browser"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/guard"
	"gatehouse/sandbox/isolate"
)

// Env is what one task's tools work with.
type Env struct {
	Workspace string
	Guard     *guard.Guard
	Gate      *gate.Session
	Isolates  *isolate.Group
	Skills    skills.Shelf
	Files     *files.Space
	Browser   *browser.Browser
	// Skill, if set, is run in place of the file of its name, which may have changed since it was checked.
	Skill *skills.Skill
	// Connected reports whether a service has a credential.
	Connected func(ctx context.Context, service string) (bool, error)
	// Notice returns what is amiss with the workspace's files, or "".
	Notice func() string
	// Find returns a tool that the policy shows, and Call runs one as a call of
	// its own in the journal. They serve api.tool.
	Find func(name string) (*Tool, error)
	Call func(ctx context.Context, tool *Tool, args json.RawMessage) Result

	mu    sync.Mutex
	saved map[string]savedSkill

	document atomic.Pointer[readDocument]
	recorded sync.Map // the versions of skills whose source is in the journal
}

// savedSkill is a skill as this task last wrote it.
type savedSkill struct {
	hash    string
	created bool // as opposed to replaced with the person's leave
}

// SavedSkills returns the names of the skills that the task saved.
func (e *Env) SavedSkills() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return sortedKeys(e.saved)
}

// digest is what the journal keeps of content that it does not store.
type digest struct {
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

func digestOf(data []byte) *digest {
	if len(data) == 0 {
		return nil
	}
	return &digest{len(data), guard.Hash(data)}
}
