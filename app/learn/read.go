package learn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"strings"

	"gatehouse/app/journal"
	"gatehouse/internal/plain"
	"gatehouse/policies"
)

const (
	maxNotes = 20
	maxNames = 1000 // of tools, programs, logins and the like
)

// lesson is what the rows have taught so far. Its size does not grow with theirs.
type lesson struct {
	old *policies.Rules

	operations map[operationKey]*operation
	shapes     map[string]bool
	sorted     []*operation
	exact      map[group]bool // these get no wildcards
	pageLoad   bool
	pagesOnly  *policies.Rules // nil unless the old policy lets pages load from anywhere

	called, programs, downloads set
	uses                        map[string]*history // by tool
	logins                      map[string]policies.Source
	readFolder                  bool
	flows                       map[flow]*history

	task, most usage
	signs      set
	notes      set
	moreNotes  bool
}

type set map[string]bool

func (s set) add(name string) {
	if len(s) < maxNames {
		s[name] = true
	}
}

// history is what became of the tries at one thing.
type history struct{ allowed, approved, refused bool }

func (h *history) passed() bool { return h != nil && (h.allowed || h.approved) }

func (h *history) verdict() policies.Verdict {
	switch {
	case !h.passed():
		return policies.Deny
	case h.approved || h.refused:
		return policies.Ask
	}
	return policies.Allow
}

// fields are those that teach something, of every type of row.
type fields struct {
	Tool, Summary, Decision, Rule, Refused string
	Write, Own                             bool
	Row                                    policies.Row
	Flow                                   []policies.Source
	To, Path, Kind, Name, Message          string
	Sites                                  []string
	Arguments                              json.RawMessage
	Size, Sent                             int64
	BodySize                               int64 `json:"body_size"`
	Cost, Reserved                         policies.Money
	FlowApproval                           string `json:"flow_approval"`
	PolicyHash                             string `json:"policy_hash"`

	Method, URL, Service string
	Page                 *policies.Page
}

func newLesson(old *policies.Rules) *lesson {
	old = old.Local() // the team's ceiling applies anyway, and may be lifted later
	services := map[string]*policies.Service{}
	maps.Copy(services, old.Services)
	l := &lesson{
		old: policies.NewRules(old.Policy, services), operations: map[operationKey]*operation{}, shapes: set{}, exact: map[group]bool{},
		called: set{}, programs: set{}, downloads: set{}, signs: set{}, notes: set{},
		uses: map[string]*history{}, logins: map[string]policies.Source{}, flows: map[flow]*history{},
	}
	if old.Policy.Browser.PageLoad || old.Explain("GET", "https://any.invalid/", "").Decision == policies.Allow {
		pages := policies.EmptyPolicy()
		pages.Browser.PageLoad, pages.Network.Internal = true, old.Policy.Network.Internal
		l.pagesOnly = policies.NewRules(pages, nil)
	}
	return l
}

func (l *lesson) note(text string) {
	if len(l.notes) < maxNotes {
		l.notes[plain.Clip(text, 300)] = true
	} else {
		l.moreNotes = true
	}
}

func (l *lesson) read(row journal.Row) error {
	var f fields
	switch row.Type {
	case journal.TypeTaskStart, "request", "reply", "use", "used", "call", "download", "login", "mark", "sign":
		if err := json.Unmarshal(row.Fields, &f); err != nil {
			return fmt.Errorf("row %d is damaged; run `gatehouse log verify`: %w", row.ID, err)
		}
	case journal.TypeGap:
		l.note("The journal lost rows of " + row.Task + ", so rules may be missing.")
	case "skill":
		l.called.add("run_skill")
	}
	l.measure(row, &f)
	if row.Type == "request" {
		return l.readRequest(row, &f)
	}
	l.readOther(row, &f)
	return nil
}

func (l *lesson) readOther(row journal.Row, f *fields) {
	switch row.Type {
	case journal.TypeTaskStart:
		if f.PolicyHash != l.old.Policy.Hash {
			l.note("The workspace's policy has changed since " + row.Task + " began. Folders, prices and ceilings are today's.")
		}
	case "call":
		l.called.add(f.Tool)
		// A folder that an earlier task had read leaves no new mark.
		l.readFolder = l.readFolder || looksInFolder(f)
	case "use":
		l.readUse(f)
	case "download":
		if f.Refused == "" && f.Path != "" {
			l.downloads.add(strings.ToLower(strings.TrimPrefix(path.Ext(f.Path), ".")))
		}
	case "login":
		if _, named := l.old.Policy.Logins[f.Name]; named {
			l.logins[f.Name] = policies.Source{Kind: policies.FromLogin, Name: f.Name, Sites: f.Sites}
		}
	case "mark":
		l.readFolder = l.readFolder || f.Kind == string(policies.FromFiles)
	case "sign":
		if len(l.signs) < maxNotes {
			l.signs[row.Task+": "+plain.Clip(f.Message, 300)] = true
		}
	}
}

func looksInFolder(f *fields) bool {
	has := func(text string) bool { return bytes.Contains(f.Arguments, []byte(text)) }
	return has(`"in/`) || has(`"in"`) || f.Tool == "file_search" && !has(`"path"`)
}

func (l *lesson) readUse(f *fields) {
	if to, err := policies.ParseURL(f.To); err == nil {
		l.readFlow(f, policies.Destination{URL: to})
	}
	switch f.Tool {
	case "run_program":
		for name := range l.old.Policy.Programs {
			if f.Refused == "" && f.Summary == fmt.Sprintf("Run the program %.80q", name) {
				l.programs.add(name)
			}
		}
	case "browser_evaluate", "browser_file_upload", "file_export":
		if l.uses[f.Tool] == nil {
			l.uses[f.Tool] = &history{}
		}
		l.uses[f.Tool].add(f)
	}
}

// add passes over what the rules allowed and something else, such as a limit, stopped.
func (h *history) add(f *fields) {
	byRule := f.Decision == policies.Allow.String()
	switch {
	case f.Refused != "":
		h.refused = h.refused || !byRule
	case byRule:
		h.allowed = true
	default:
		h.approved = true
	}
}
