package ask

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// View is a question in the words that every approver shows. All of its text
// is safe to draw as it is, though a Section may be of any length.
type View struct {
	Title string
	// Facts are short, one line each.
	Facts []Fact
	// Sections hold what an agent, a page or a file wrote, and must be marked as such.
	Sections []Section
	// Yes is the label of the button that allows.
	Yes    string
	Scopes []ScopeOption // once comes first
	// CanStop is set if there is a task to stop.
	CanStop bool
	// CanClear is set if the person may answer that this is a new conversation.
	CanClear bool
	// Code is set if the yes is a code that the person types.
	Code bool
}

// Fact is one labelled line.
type Fact struct {
	Label, Value string
}

// Section is a labelled block of outside text.
type Section struct {
	Label, Text string
	Source      string // whose text it is
	// List is set if each line is a thing to approve, so that a brief view should keep more of them.
	List bool
}

// The sources of a Section.
const (
	byAgent   = "as the agent wrote it"
	byPage    = "as the page wrote it"
	byOutside = "not Gatehouse's words"
)

// ScopeOption is one way to say yes, and what it would allow.
type ScopeOption struct {
	Scope          guard.Scope
	Label, Meaning string
}

// Describe words a question.
func Describe(q guard.Question) View {
	v := View{Title: plain.Line(q.Summary) + "?", Yes: "Allow", CanStop: q.Task != "" && q.Kind != guard.KindResume}
	if q.Client != "" {
		v.fact("Asked by", asker(q))
	}
	v.describeRequests(q.Requests)
	if q.Flow != nil {
		v.describeFlow(q)
	}
	v.describeFiles(q.Files)
	if q.Human != nil {
		v.describeHuman(q.Human)
	}
	if q.Cost != nil {
		v.describeCost(q.Cost)
	} else {
		v.fact("Why", capitalize(q.Reason))
	}
	v.fact("Rule", q.Rule)
	switch q.Kind {
	case guard.KindLimit:
		v.Yes = "Go on"
	case guard.KindResume:
		v.Yes = "Resume"
	case guard.KindPolicy:
		v.Yes = "Apply"
	case guard.KindExport:
		v.Yes = "Export"
	case guard.KindFlow:
		if q.Flow == nil {
			v.Yes = "Forget"
		}
	}
	if q.Kind == guard.KindPolicy {
		v.section("What changes", byOutside, q.Detail)
	} else {
		v.section("Details", byOutside, q.Detail)
	}
	for _, scope := range q.Scopes {
		v.Scopes = append(v.Scopes, scopeOption(scope, q))
	}
	return v
}

// asker names the client. It chose its own name, hence the quotation marks.
func asker(q guard.Question) string {
	text := "“" + q.Client + "”"
	if q.Task != "" {
		text += ", task " + q.Task
	}
	if q.Workspace != "" {
		text += ", policy " + q.Workspace
	}
	return text
}

func (v *View) describeHuman(h *guard.Human) {
	if v.Code = h.Need == guard.NeedCode; v.Code {
		v.Yes = "Enter code"
		v.fact("Goes to", h.Origin)
		v.section("Field", byPage, plain.Line(cmp.Or(h.Field, "(it has no name)")))
	} else {
		v.Yes = "Done"
		v.fact("Page", h.Origin)
	}
	v.section("The agent's reason", byAgent, h.Reason)
}

func (v *View) describeFiles(files []guard.ShownFile) {
	var total int64
	var lines []string
	for _, file := range files {
		total += file.Size
		lines = append(lines, plain.Line(file.Path), "  "+policies.Size(file.Size).About()+", SHA-256", "  "+plain.Line(file.SHA256))
		if file.To != "" {
			lines = append(lines, "  to "+plain.Line(file.To))
		}
	}
	if len(files) > 0 {
		v.fact("Files", fmt.Sprintf("%d, %s in all", len(files), policies.Size(total).About()))
		v.section("Files", "their names are "+byOutside, strings.Join(lines, "\n"))
	}
}

func scopeOption(scope guard.Scope, q guard.Question) ScopeOption {
	if q.Flow != nil && scope != guard.Once {
		return flowScopeOption(scope, q)
	}
	rule := plain.Line(q.Grant) + ", with any content"
	switch scope {
	case guard.ForTask:
		return ScopeOption{scope, "For this task", "Allows " + rule + ", until this task ends."}
	case guard.Always:
		return ScopeOption{scope, "Always", "Adds to the policy: " + rule + "."}
	default:
		return ScopeOption{guard.Once, "Once", "Allows exactly this, one time."}
	}
}

func (v *View) fact(label, value string) {
	if fact := (Fact{label, plain.Line(plain.Clip(value, 400))}); value != "" && !slices.Contains(v.Facts, fact) {
		v.Facts = append(v.Facts, fact)
	}
}

func (v *View) section(label, source, text string) {
	if text != "" {
		v.Sections = append(v.Sections, Section{Label: label, Text: plain.Text(text), Source: source})
	}
}

func (v *View) list(label, source, text string) {
	v.Sections = append(v.Sections, Section{Label: label, Text: plain.Text(text), Source: source, List: true})
}

func capitalize(s string) string {
	if s == "" {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}
