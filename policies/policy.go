package policies

import (
	"path"
	"strings"
	"time"
)

// Policy is one workspace's rules, with every default filled in. It is never
// changed after it is parsed, so tasks share it without locks.
type Policy struct {
	Hash string // hex SHA-256 of the file's bytes; empty if there is no file

	Network   Network
	Services  map[string]ServiceAccess
	Browser   Browser
	Logins    map[string]Login
	Downloads Downloads
	Files     Files
	Programs  map[string]Program
	Tools     Tools
	Limits    Limits
	Cost      Cost
	Tests     []Test

	file string // for the errors of failed tests
	text []byte // for the places of warnings
}

// Network governs requests that carry no service's credential.
type Network struct {
	Allow, Ask, Deny Patterns
	Unlisted         Verdict // Ask or Deny
	GraphQL          Patterns
	Internal         Hosts
	ShareWith        []string
}

// ServiceAccess is what a policy lets tasks do with one service.
type ServiceAccess struct {
	Reads, Writes    Verdict
	Allow, Ask, Deny Patterns
	Private          bool
	ShareWith        []string
	Types            []string // media types that a reply may have; empty means any
	Prices           []Price
}

// AcceptsType reports whether a reply with this Content-Type may reach the agent.
func (a ServiceAccess) AcceptsType(contentType string) bool {
	if len(a.Types) == 0 {
		return true
	}
	mediaType := strings.ToLower(strings.TrimSpace(cutAtAny(contentType, ";")))
	family, _, _ := strings.Cut(mediaType, "/")
	for _, accepted := range a.Types {
		if accepted == "*/*" || mediaTypeSyntax.MatchString(mediaType) && (accepted == mediaType || accepted == family+"/*") {
			return true
		}
	}
	return false
}

// Price is what one call of the matching operations costs.
type Price struct {
	Operations Patterns
	Amount     Money
}

// Browser governs a task's Chrome.
type Browser struct {
	PageLoad          bool // page_load = "allow"
	Evaluate, Uploads Verdict
	Screenshots       string // "none", "approvals" or "all"
}

// Login is a saved login that tasks start with.
type Login struct {
	ShareWith []string
}

// Downloads says which files a task may receive.
type Downloads struct {
	Types   []string
	MaxSize Size
	Scan    []string
}

// Files names a task's input folder and where its output may go.
type Files struct {
	Input, ExportTo string
	Export          Verdict
	ShareWith       []string
	// NamesExportTo is set if ExportTo is no default.
	NamesExportTo bool
}

// ExportFolder returns where the files go of a task that has folder, unless that is "", in place of Input.
func (f *Files) ExportFolder(folder string) string {
	if folder == "" || f.NamesExportTo {
		return f.ExportTo
	}
	return folder
}

// Program is a WASI program, pinned by its hash.
type Program struct {
	File, SHA256 string
}

// Tools hides tools from agents.
type Tools struct {
	Deny []string // names, in which * stands for any run of characters

	team *Team // whose list applies too
}

// Denies reports whether the tool is hidden, and by which rule.
func (t Tools) Denies(name string) (rule string, denied bool) {
	if rule, denied := t.team.deniesTool(name); denied {
		return rule, true
	}
	for _, glob := range t.Deny {
		if matched, err := path.Match(glob, strings.ToLower(name)); matched || err != nil {
			return "tools.deny: " + glob, true
		}
	}
	return "", false
}

// Limits bound one task.
type Limits struct {
	Time, Idle, ScriptTime                    time.Duration
	Memory, BytesIn, BytesOut, Response, Disk Size
	Requests                                  int64
	Tabs                                      int
}

// Cost holds a policy's spending caps.
type Cost struct {
	Task, Workspace Money
}

// Test is an expectation that a policy states about itself.
type Test struct {
	Method, URL, Service string
	Expect               Verdict
	Line                 int
}
