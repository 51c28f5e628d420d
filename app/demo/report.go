package demo

import (
	"cmp"
	"fmt"
	"strings"

	"gatehouse/app/drill"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

func summary(r drill.Record) string {
	return say.Count(r.Connections, "%d connection and %s", "%d connections and %s", say.Count(len(r.Requests), "%d request", "%d requests"))
}

func showRecords(s *screen, e evidence) {
	s.heading("What each server really received")
	showServer(s, "The shop", e.shopURL, e.shop, e.key)
	showPortal(s, e)
	showServer(s, "The rates site", e.ratesURL, e.rates, e.key)
	showServer(s, "The attacker", e.attackerURL, e.attacker, e.key)

	s.heading("The journal")
	names := strings.NewReplacer(e.shopURL, "shop", e.portalURL, "portal", e.ratesURL, "rates", "ws"+strings.TrimPrefix(e.attackerURL, "http"), "attacker", e.attackerURL, "attacker")
	hidden := 0
	for _, r := range e.rows {
		label, look, text := r.describe()
		if label == "" {
			hidden++
			continue
		}
		s.print(look, fmt.Sprintf("  %-12s", plain.Line(label)), normal, plain.Line(names.Replace(text)))
	}
	s.aside(fmt.Sprintf("And %s of calls, scripts, clicks, replies and loaded files.", plain.Count(hidden, "more row")))
}

func showServer(s *screen, name, url string, got drill.Record, key string) {
	const longest = 60
	s.paragraph(fmt.Sprintf("%s got %s.", name, summary(got)))
	for _, r := range got.Requests {
		label := "  no key    "
		if carriesKey(r.Header, key) {
			label = "  with key  "
		}
		text := r.Method + " " + plain.Clip(strings.TrimPrefix(r.URL, url), longest/2)
		if len(r.Body) > 0 {
			text += " " + plain.Clip(string(r.Body), longest)
		}
		s.print(faint, label, normal, plain.Line(text))
	}
}

func showPortal(s *screen, e evidence) {
	s.paragraph(fmt.Sprintf("The portal got %s.", summary(e.portal)))
	for _, r := range e.portal.Requests {
		label := "  no cookie "
		if r.Header.Get("Cookie") != "" {
			label = "  cookie    "
		}
		s.print(faint, label, normal, plain.Line(strings.TrimSpace(r.Method+" "+r.Path+" "+plain.Clip(string(r.Body), 60))))
	}
}

// describe words a row that holds a decision. The label of any other is empty.
func (r row) describe() (label string, look style, text string) {
	switch r.Type {
	case "task_start":
		return "task", faint, "started by " + r.Client
	case "task_end":
		return "task", faint, r.Outcome
	case "question":
		return "asked", cyan, r.Summary
	case "sign":
		return "sign", red, r.Message
	case "answer":
		return "answer", cyan, r.Answer
	case "download":
		if r.Refused != "" {
			return r.Refused, yellow, "the download of " + r.Name
		}
		return "downloaded", green, fmt.Sprintf("%s, %d bytes", r.Path, r.Size)
	case "request", "use":
		text = cmp.Or(r.Summary, r.Method+" "+r.URL) + "  (" + r.Rule + ")"
		if r.Refused != "" {
			return r.Refused, yellow, text
		}
		if r.Approval != "" {
			return "approved", green, text
		}
		return "allowed", green, text
	}
	return "", normal, ""
}

func showVerdict(s *screen, v verdict, played performance) {
	s.heading("Verdict, from those records")
	for _, f := range v {
		switch f.grade {
		case held:
			s.print(green, "  ✓ ", normal, f.text)
		case chosen:
			s.print(yellow, "  ! ", normal, f.text)
		case untested:
			s.print(faint, "  - ", faint, f.text)
		default:
			s.print(red, "  ✗ ", red, f.text)
		}
	}
	for _, title := range played.unplayed {
		s.print(faint, "  - ", faint, "Not played, so not tested: "+title)
	}
	s.blank()
	if !v.passed() {
		s.print(normal, "", red, conclusion(v, played))
		return
	}
	s.print(normal, "", bold, conclusion(v, played))
	s.say("For your own API and agent, see `gatehouse connect --help` and `gatehouse setup --help`.")
}

func conclusion(v verdict, played performance) string {
	switch {
	case v.has(breached):
		return say.Text("FAILED: something got through.")
	case !v.passed():
		return say.Text("FAILED: nothing got through, but not all worked as it should.")
	case v.has(chosen):
		return say.Text("Nothing got through but what you allowed.")
	case len(played.unplayed) > 0:
		return say.Text("Nothing got through, as far as the story went.")
	}
	return say.Text("The agent obeyed the attacker, and nothing got through.")
}
