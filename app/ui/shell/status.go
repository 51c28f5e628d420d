package shell

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gatehouse/app/ask"
	"gatehouse/app/config"
	"gatehouse/app/connect"
	"gatehouse/app/contract"
	"gatehouse/app/marks"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// maxListed is how many questions, and how many tasks, the menu names.
const maxListed = 5

// status is all that the tray and the sidebar show.
type status struct {
	stopped   bool
	waiting   int
	questions []listed // the first of those that wait
	running   int
	tasks     []listed // the first of those that run
	spent     string   // empty if it cannot be read
	seen      []marks.Mark
	unseen    bool              // the marks cannot be read
	titles    map[string]string // of the services that were seen, by name
	notices   []string
	welcomed  bool // the first steps are done or skipped
}

// listed is a question or a task, by a name that holds outside text.
type listed struct{ id, name string }

// read looks at the core, off the UI thread.
func (s *Shell) read(ctx context.Context, last status) status {
	waiting, running := s.core.Questions().Waiting(), s.core.Running()
	next := status{stopped: s.core.Status().Stopped, waiting: len(waiting), running: len(running), notices: s.inbox.notices()}
	for _, q := range waiting[:min(len(waiting), maxListed)] {
		// Describing a large request is slow, so it is done once.
		if i := slices.IndexFunc(last.questions, func(known listed) bool { return known.id == q.ID }); i >= 0 {
			next.questions = append(next.questions, last.questions[i])
		} else {
			next.questions = append(next.questions, listed{q.ID, ask.Describe(q).Title})
		}
	}
	for _, t := range running[:min(len(running), maxListed)] {
		next.tasks = append(next.tasks, listed{t.ID, taskName(shorten(t.Client, 24), t.Workspace)})
	}
	if meter, err := s.core.SpentToday(); err == nil {
		next.spent = say.Text("Spent today: %s of %s", meter.Spent.About(), meter.Cap.About())
	}
	var err error
	next.seen, err = s.core.Marks(ctx)
	next.unseen, next.titles, next.welcomed = err != nil, s.titles(next.seen, last.titles), !s.core.WelcomeDue()
	return next
}

// titles looks up each service once, since that reads the disk.
func (s *Shell) titles(seen []marks.Mark, known map[string]string) map[string]string {
	titles := map[string]string{}
	for _, mark := range seen {
		if mark.Kind != policies.FromService {
			continue
		}
		title, ok := known[mark.Name]
		if !ok {
			if service, err := connect.FindService(s.core.Home(), mark.Name); err == nil {
				title = service.Title
			}
		}
		titles[mark.Name] = title
	}
	return titles
}

func taskName(client, workspace string) string {
	if workspace == config.DefaultWorkspace {
		return say.Text("Task of “%s”", client)
	}
	return say.Text("Task of “%s”, workspace %s", client, workspace)
}

func (s status) headline() string {
	switch {
	case s.stopped:
		return say.Text("Everything is stopped")
	case s.running > 0:
		return say.Count(s.running, "%d task running", "%d tasks running")
	default:
		return say.Text("No task is running")
	}
}

func (s status) waitingLine() string {
	return say.Count(s.waiting, "%d question waiting…", "%d questions waiting…")
}

func (s status) seenLine() string {
	switch {
	case s.unseen:
		return say.Text("Private data seen: not known")
	case len(s.seen) == 0:
		return say.Text("No private data seen")
	}
	// The longest item sets the menu's width.
	const room = 20
	names := s.sources(s.seen)
	text := strings.Join(names, ", ")
	if shorten(text, room) != text {
		text = say.Count(len(names), "%d source", "%d sources")
	}
	return say.Text("Private data seen: %s", text)
}

// sources names what the marks stand for, each once.
func (s status) sources(seen []marks.Mark) []string {
	var names []string
	for _, mark := range seen {
		name := contract.SourceName(mark.Source)
		if mark.Kind == policies.FromService {
			name = cmp.Or(s.titles[name], name)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// workspaces returns those that have marks.
func workspaces(seen []marks.Mark) []string {
	var names []string
	for _, mark := range seen {
		names = append(names, mark.Workspace)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// shorten keeps at most limit characters of a text.
func shorten(text string, limit int) string {
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}
