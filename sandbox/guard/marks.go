package guard

import (
	"slices"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Marks remembers the private sources that the agent has read.
type Marks interface {
	List() []policies.Source
	// Reserve stores the mark of a source that is about to be read. Add makes it count.
	Reserve(policies.Source) error
	Add(policies.Source) error
	Clear() error
}

// noMarks is for a guard that does not follow where data goes.
type noMarks struct{}

func (noMarks) List() []policies.Source       { return nil }
func (noMarks) Reserve(policies.Source) error { return nil }
func (noMarks) Add(policies.Source) error     { return nil }
func (noMarks) Clear() error                  { return nil }

// IsMarked reports whether the agent has read a source.
func (g *Guard) IsMarked(source policies.Source) bool {
	id := source.ID()
	return slices.ContainsFunc(g.Marks.List(), func(marked policies.Source) bool { return marked.ID() == id })
}

// Mark notes that the agent is about to see the data of these sources. If it fails, the agent must not.
func (g *Guard) Mark(sources ...policies.Source) error {
	for _, source := range sources {
		if !g.IsMarked(source) {
			g.Recorder.Append("mark", source)
		}
		if source.Sites != nil {
			g.mu.Lock()
			g.signedIn = WithSources(g.signedIn, source)
			g.mu.Unlock()
		}
		if err := g.Marks.Add(source); err != nil {
			return unmarkable(err)
		}
	}
	return nil
}

// SignedInSources returns the signed-in sites that this task has marked, even if the marks were cleared since.
func (g *Guard) SignedInSources() []policies.Source {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.signedIn
}

// WithSources returns list with those of the sources that it lacks. It never changes list.
func WithSources(list []policies.Source, sources ...policies.Source) []policies.Source {
	for _, source := range sources {
		if id := source.ID(); !slices.ContainsFunc(list, func(known policies.Source) bool { return known.ID() == id }) {
			list = append(slices.Clip(list), source)
		}
	}
	return list
}

func unmarkable(err error) error {
	return fault.New(fault.Limit, "private data cannot be read, because the fact that it was could not be stored (%v). Ask the person to free some disk space", err)
}

// ClearMarks is for the person's word that this is a new conversation.
func (g *Guard) ClearMarks() error {
	if err := g.Marks.Clear(); err != nil {
		return fault.From(err, fault.Limit)
	}
	g.Recorder.Append("marks_cleared", struct{}{})
	g.settle(func(other *consent) bool { return other.flow })
	return nil
}

// reserveMark is the last step before a request may read a private source. The
// mark counts only from the reply, so that requests sent side by side, none of
// which can hold another's data, do not ask about each other.
func (g *Guard) reserveMark(p *Permit) error {
	r := p.action.Request
	if r == nil {
		return nil
	}
	if r.Page != nil && r.Page.Facts.SignedIn {
		g.mu.Lock()
		g.signedInVisits = appendNew(g.signedInVisits, r.URL.Site())
		g.mu.Unlock()
	}
	source, private := p.rules.SourceOf(p.request)
	switch {
	case !private:
		return nil
	case r.Page != nil:
		return g.Mark(source)
	}
	p.reads = &source
	if err := g.Marks.Reserve(source); err != nil {
		return unmarkable(err)
	}
	return nil
}

// TakeSignedInVisits returns the signed-in sites that the browser has sent to
// since the last call. The browser knows which source each belongs to.
func (g *Guard) TakeSignedInVisits() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	sites := g.signedInVisits
	g.signedInVisits = nil
	return sites
}

// markRead is for when something has come back.
func (p *Permit) markRead() {
	if p.reads != nil {
		_ = p.guard.Mark(*p.reads) // it was stored when it was reserved
	}
}
