package boundary

import (
	"context"
	"maps"
	"slices"

	"gatehouse/browser/tabs"
	"gatehouse/sandbox/guard"
)

// Action describes one tool call.
type Action struct {
	// Tab is where it happens, pop-ups included. Nil stands for every tab.
	Tab *tabs.Tab
	// Ask is the call's `ask: true`.
	Ask bool
	// Acts is set for input, as opposed to looking or navigating.
	Acts bool
}

// Step is the window of one tool call.
type Step struct {
	boundary *Boundary
	ctx      context.Context
	action   Action
	group    guard.Group
}

// Begin opens a step. Its requests are authorized with ctx, so to cancel that
// withdraws their question.
func (b *Boundary) Begin(ctx context.Context, action Action) *Step {
	s := &Step{boundary: b, ctx: ctx, action: action}
	var sites []string
	if action.Acts {
		// A click or a key may land in any of the frames.
		sites = b.sitesIn(action.Tab)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, site := range sites {
		b.acted[site] = true
	}
	b.steps = append(b.steps, s)
	return s
}

// sitesIn lists the sites of a tab's frames, or with nil those of all tabs.
func (b *Boundary) sitesIn(only *tabs.Tab) (sites []string) {
	for _, tab := range b.config.Tabs.List() {
		if only == nil || tab == only {
			for _, frame := range tab.Frames() {
				sites = append(sites, siteOf(originOf(frame)))
			}
		}
	}
	return sites
}

// Entered notes that the agent enters something in a frame. Call it before the input.
func (s *Step) Entered(frame *tabs.Frame) { s.boundary.noteEntered(frame) }

func (b *Boundary) noteEntered(frame *tabs.Frame) {
	site, number := siteOf(originOf(frame)), frame.Document().Number
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.entered, func(f *tabs.Frame, _ int) bool { return b.config.Tabs.Frame(f.ID) != f })
	b.entered[frame], b.acted[site] = number, true
}

// hasEntered reports whether the agent has entered anything in a document of the
// site that is still loaded in the tab or in one that opened it. Such documents
// can script one another, so they count as one. The caller holds the lock.
func (b *Boundary) hasEntered(tab *tabs.Tab, site string) bool {
	for frame, number := range b.entered {
		if b.config.Tabs.Frame(frame.ID) == frame && frame.Document().Number == number &&
			(site == "" || siteOf(originOf(frame)) == site) && (tab == nil || b.within(tab, frame.Tab)) {
			return true
		}
	}
	return false
}

// End closes the step, and reports what was refused since the last report.
func (s *Step) End() Report {
	b := s.boundary
	b.mu.Lock()
	defer b.mu.Unlock()
	b.steps = slices.DeleteFunc(b.steps, func(other *Step) bool { return other == s })
	report := b.refused
	b.refused = Report{}
	return report
}

// HandOver is the time in which the person has a tab.
type HandOver struct {
	boundary *Boundary
	ctx      context.Context
	tab      *tabs.Tab
	earlier  []*tabs.Tab
	sites    []string
}

// BeginHandOver gives the person's freedom to a tab and its pop-ups. The other
// tabs stay as they were. So do those that were open earlier, before the person
// was asked: another page may have left them. Nil stands for every tab.
func (b *Boundary) BeginHandOver(ctx context.Context, tab *tabs.Tab, earlier ...*tabs.Tab) *HandOver {
	h := &HandOver{boundary: b, ctx: ctx, tab: tab, earlier: earlier}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handOver = h
	h.visitPresent()
	return h
}

// End returns the top-level sites that were visited, which are now signed in.
func (h *HandOver) End() []string {
	b := h.boundary
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.handOver == h {
		h.visitPresent()
		b.handOver = nil
	}
	return slices.Clone(h.sites)
}

// covers reports whether a sender is in the person's hands.
func (h *HandOver) covers(from sender) bool {
	b := h.boundary
	if h.tab == nil || from.frame == nil {
		return b.comesFrom(from, h.tab)
	}
	return b.comesFrom(from, h.tab) && !slices.ContainsFunc(h.earlier, func(other *tabs.Tab) bool {
		return !b.within(h.tab, other) && b.within(from.frame.Tab, other)
	})
}

func (h *HandOver) visitPresent() {
	for _, tab := range h.boundary.config.Tabs.List() {
		if h.covers(sender{frame: tab.Main}) {
			h.visit(siteOf(originOf(tab.Main)))
		}
	}
}

// visit signs a site in at once, since the other tabs go on running. The caller holds the lock.
func (h *HandOver) visit(site string) {
	if site != "" && !slices.Contains(h.sites, site) {
		h.sites, h.boundary.signedIn[site] = append(h.sites, site), true
	}
}
