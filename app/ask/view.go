package ask

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// View is a question in the words that every approver shows. All of its text
// is safe to draw as it is, though a Section may be of any length.
type View struct {
	Title string
	// Facts are short, one line each.
	Facts []Fact
	// Meters draw the facts whose role is Metered.
	Meters []Meter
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
	Role         Role
}

// Role tells a dialog what a fact is for. The terminal prints them all alike.
type Role int

// The roles.
const (
	Ordinary Role = iota
	Asker
	Address // a request's origin
	Metered
	Notice  // a banner above the other facts
	Warning // likewise, and alarming
)

// Section is a labelled block of outside text.
type Section struct {
	Label, Text string
	Source      string // whose text it is
	// List is set if each line is a thing to approve, so that a brief view should keep more of them.
	List bool
	// Diff is set if a line that begins with + or - is added or removed.
	Diff bool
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
	// Yes labels the button while this is chosen, so that the button itself says how far it reaches.
	Yes string
}

// Describe words a question in the person's language.
func Describe(q guard.Question) View {
	v := View{Title: plain.Line(title(q)), Yes: yes(q), CanStop: q.Task != "" && q.Kind != guard.KindResume}
	if q.Client != "" {
		v.factAs(Asker, say.Text("Asked by"), asker(q))
	}
	v.describeRequests(q.Requests)
	// Banners are few and an agent can raise signs at will, so a request's own warning comes first.
	v.describeSigns(q.Signs)
	v.describeTeam(q)
	if q.Flow != nil {
		v.describeFlow(q)
	}
	if strings.HasPrefix(q.Tool, "browser_") && len(q.Requests) == 0 && hostEnd(q.Subject) != q.Subject {
		v.fact(say.Text("Page"), q.Subject)
	}
	if q.Edit != nil {
		v.fact(say.Text("Workspaces affected"), q.Workspace)
	}
	v.describeFiles(q.Files)
	if q.Human != nil {
		v.describeHuman(q.Human)
	}
	switch {
	case q.Cost != nil:
		v.describeCost(q.Cost)
	case q.Limit != nil:
		v.describeLimit(q)
	default:
		v.fact(say.Text("Why"), why(q.Reason))
	}
	v.fact(say.Text("Rule"), q.Rule)
	v.describeDetail(q)
	for _, scope := range q.Scopes {
		v.Scopes = append(v.Scopes, scopeOption(scope, q))
	}
	return v
}

func yes(q guard.Question) string {
	switch {
	case q.Kind == guard.KindLimit:
		return say.Text("Go on")
	case q.Kind == guard.KindResume:
		return say.Text("Resume")
	case q.Kind == guard.KindPolicy:
		return say.Text("Apply")
	case q.Kind == guard.KindExport:
		return say.Text("Export")
	case q.Kind == guard.KindFlow && q.Flow == nil:
		return say.Text("Forget")
	}
	return say.Text("Allow")
}

// diffHeader is the two lines that name a diff's sides, and look like a change themselves.
var diffHeader = regexp.MustCompile(`\A--- .*\n\+\+\+ .*\n`)

func (v *View) describeDetail(q guard.Question) {
	switch {
	case q.Edit != nil:
		v.list(say.Text("What it adds"), byOutside, "• "+strings.Join(q.Edit.Adds, "\n• "))
		v.diff(say.Text("What changes"), diffHeader.ReplaceAllString(q.Edit.Diff, ""))
	case q.Kind == guard.KindPolicy, q.Tool == "save_skill":
		v.diff(say.Text("What changes"), q.Detail)
	case q.Kind == guard.KindExport:
		v.diff(say.Text("Details"), q.Detail)
	case q.Tool == "browser_evaluate":
		v.section(say.Text("Script"), byAgent, q.Detail)
	default:
		v.section(say.Text("Details"), byOutside, q.Detail)
	}
}

// asker names the client. It chose its own name, hence the quotation marks.
func asker(q guard.Question) string {
	text := say.Text("“%s”", q.Client)
	if q.Task != "" {
		text = say.Text("%s, task %s", text, q.Task)
	}
	if q.Workspace != "" {
		text = say.Text("%s, policy %s", text, q.Workspace)
	}
	return text
}

func (v *View) describeHuman(h *guard.Human) {
	if v.Code = h.Need == guard.NeedCode; v.Code {
		v.Yes = say.Text("Enter code")
		v.factAs(Address, say.Text("Goes to"), h.Origin)
		v.section(say.Text("Field"), byPage, plain.Line(cmp.Or(h.Field, say.Text("(it has no name)"))))
	} else {
		v.Yes = say.Text("Done")
		v.fact(say.Text("Page"), h.Origin)
	}
	v.section(say.Text("The agent's reason"), byAgent, h.Reason)
}

func (v *View) describeFiles(files []guard.ShownFile) {
	var total int64
	var lines []string
	for _, file := range files {
		total += file.Size
		lines = append(lines, plain.Line(file.Path), "  "+say.Size(file.Size)+", SHA-256", "  "+plain.Line(file.SHA256))
		if file.To != "" {
			lines = append(lines, "  "+say.Text("to %s", plain.Line(file.To)))
		}
	}
	if len(files) > 0 {
		v.fact(say.Text("Files"), say.Text("%d, %s in all", len(files), say.Size(total)))
		v.section(say.Text("Files"), "their names are "+byOutside, strings.Join(lines, "\n"))
	}
}

func scopeOption(scope guard.Scope, q guard.Question) ScopeOption {
	var option ScopeOption
	switch rule := plain.Line(q.Grant); scope {
	case guard.ForTask:
		option = ScopeOption{scope, say.Text("For this task"), say.Text("Allows %s, with any content, until this task ends.", rule), say.Text("Allow for this task")}
	case guard.Always:
		option = ScopeOption{scope, say.Text("Always"), say.Text("Adds to the policy: %s, with any content.", rule), say.Text("Allow always")}
	default:
		return ScopeOption{guard.Once, say.Text("Once"), say.Text("Allows exactly this, one time."), say.Text("Allow once")}
	}
	if q.Flow != nil {
		option.Meaning = flowMeaning(scope, q)
	}
	return option
}

func (v *View) fact(label, value string) { v.factAs(Ordinary, label, value) }

func (v *View) factAs(role Role, label, value string) {
	if fact := (Fact{label, plain.Line(plain.Clip(value, 400)), role}); value != "" && !slices.Contains(v.Facts, fact) {
		v.Facts = append(v.Facts, fact)
	}
}

func (v *View) diff(label, text string) {
	if text != "" {
		v.Sections = append(v.Sections, Section{Label: label, Text: plain.Text(text), Source: byOutside, Diff: true})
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
