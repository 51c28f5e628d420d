package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"gatehouse/app/journal"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const (
	maxSigns  = 8 // at the top; the timeline has them all
	maxListed = 2000
	maxName   = 1000 // bytes
)

// fields are what the report needs of a row beyond what app/timeline says; see docs/journal.md.
type fields struct {
	Version         string
	PolicyHash      string `json:"policy_hash"`
	Action          int64
	Question, Tool  string
	URL, Name, Path string
	SHA256          string
	Kind, Message   string
	Error           string
	Screenshot      string
	Refused, Code   fault.Code
	Write           bool
	Size            int64
	BodySize        int64 `json:"body_size"`
	LostRows        int64 `json:"lost_rows"`
	Cost, Amount    policies.Money
	Sites           []string
	Destroyed, Kept []string
	Files           []guard.ShownFile
	Usage           guard.Usage
}

// decode keeps what it can of a row that is not as expected.
func decode(row journal.Row) (f fields) {
	_ = json.Unmarshal(row.Fields, &f)
	return f
}

// survey is what one reading of the rows adds up.
type survey struct {
	Start, End                                  fields
	Requests, Writes, Refusals, Questions, Lost int64
	Unsettled                                   int64
	Spent, Raised                               policies.Money
	Signs, Marks                                list[note]
	Files                                       list[file]
	shots                                       list[shot]

	hosts   map[string]*host
	exports map[int64][]guard.ShownFile // that have had no outcome yet
	steps   int
	newest  int64
}

// list keeps its first items, and counts the rest.
type list[T any] struct {
	Items []T
	More  int
}

func (l *list[T]) add(item T, limit int) {
	if len(l.Items) < limit {
		l.Items = append(l.Items, item)
	} else {
		l.More++
	}
}

// Count is how many there were.
func (l list[T]) Count() int { return len(l.Items) + l.More }

type note struct {
	Row  int64
	Time time.Time
	Text string
}

type file struct {
	guard.ShownFile
	What    string
	Refused bool
}

type host struct {
	Name                                       string
	Requests, Writes, Refusals, Sent, Received int64
	Cost                                       policies.Money
}

func (s *survey) add(row journal.Row) {
	f := decode(row)
	if row.Task != "" {
		s.newest = row.ID
	}
	if !slices.Contains([]string{"result", "reply", "used", "answer"}, row.Type) {
		s.steps++
	}
	if f.Refused != "" {
		s.Refusals++
	} else if f.Write {
		s.Writes++
	}
	s.Spent += f.Cost
	s.Lost += f.LostRows
	switch row.Type {
	case journal.TypeTaskStart:
		s.Start = f
	case journal.TypeTaskEnd:
		s.End, s.Spent = f, max(s.Spent, f.Usage.Cost) // which also has what a model cost
	case journal.TypeUnsettled:
		s.Unsettled++
	case "request":
		s.request(f)
	case "reply":
		h := s.host(f.URL)
		h.Received, h.Cost = h.Received+f.Size, h.Cost+f.Cost
	case "question":
		s.Questions++
	case "cap_raised":
		s.Raised += f.Amount
	case "sign":
		s.Signs.add(note{row.ID, row.Time, plain.Clip(f.Message, maxName)}, maxSigns)
	case "mark":
		s.Marks.add(note{row.ID, row.Time, plain.Clip(privateSource(f), maxName)}, maxListed)
	case "browser":
		if f.Screenshot != "" {
			s.shots.add(newShot(row, f.Screenshot), maxListed)
		}
	default:
		s.noteFiles(row.Type, f)
	}
}

func (s *survey) request(f fields) {
	h := s.host(f.URL)
	s.Requests++
	h.Requests++
	if f.Refused != "" {
		h.Refusals++
		s.list("Upload refused", true, f.Files...)
		return
	}
	if h.Sent += f.BodySize; f.Write {
		h.Writes++
	}
	s.list("Uploaded", false, f.Files...)
}

func (s *survey) noteFiles(rowType string, f fields) {
	one := guard.ShownFile{Path: cmp.Or(f.Path, f.Name), Size: f.Size, SHA256: f.SHA256}
	switch {
	case rowType == "download" && f.Refused != "":
		s.list("Download refused", true, one)
	case rowType == "download":
		s.list("Downloaded", false, one)
	case rowType == "file":
		s.list("Written", false, one)
	case rowType == "discard":
		s.list("Discarded", false, one)
	case rowType == "used":
		if f.Error == "" {
			s.list("Exported", false, s.exports[f.Action]...)
		} else {
			s.list("Export failed, or stopped partway", true, s.exports[f.Action]...)
		}
		delete(s.exports, f.Action)
	case f.Tool != "file_export" && f.Refused != "":
		s.list("Upload refused", true, f.Files...)
	case f.Tool != "file_export":
		s.list("Given to a page", false, f.Files...)
	case f.Refused != "":
		s.list("Export refused", true, f.Files...)
	case rowType == "use":
		if s.exports == nil {
			s.exports = map[int64][]guard.ShownFile{}
		}
		s.exports[f.Action] = f.Files
	}
}

func (s *survey) list(what string, refused bool, files ...guard.ShownFile) {
	for _, shown := range files {
		shown.Path = plain.Clip(shown.Path, maxName)
		s.Files.add(file{shown, what, refused}, maxListed)
	}
}

// host returns the line for a recorded URL, which need not be valid.
func (s *survey) host(url string) *host {
	name := "(not an address)"
	if scheme, rest, ok := strings.Cut(url, "://"); ok && !strings.ContainsAny(scheme, ":/ ") {
		name = plain.Clip(url[:len(scheme)+len("://")+strings.IndexAny(rest+"/", "/?")], maxName)
	}
	if s.hosts == nil {
		s.hosts = map[string]*host{}
	}
	if s.hosts[name] == nil && len(s.hosts) >= maxListed {
		name = "(all further hosts)"
	}
	if s.hosts[name] == nil {
		s.hosts[name] = &host{Name: strings.Clone(name)}
	}
	return s.hosts[name]
}

// Hosts lists first those that a reader most wants to know of.
func (s *survey) Hosts() []*host {
	return slices.SortedFunc(maps.Values(s.hosts), func(a, b *host) int {
		return cmp.Or(cmp.Compare(b.Refusals+b.Writes, a.Refusals+a.Writes), cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Name, b.Name))
	})
}

func privateSource(f fields) string {
	sites := strings.Join(f.Sites, ", ")
	switch policies.SourceKind(f.Kind) {
	case policies.FromService:
		return "The account " + f.Name
	case policies.FromInternal:
		return "Hosts on the private network"
	case policies.FromFiles:
		return "The input folder"
	case policies.FromLogin:
		return "The saved login " + f.Name + ": " + sites
	case policies.FromSignIn:
		return "Sites that the person signed in to: " + sites
	}
	return strings.TrimSpace(f.Kind + " " + f.Name + " " + sites)
}
