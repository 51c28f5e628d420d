package files

import (
	"strings"
	"sync"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// savedMarks are the marks under which each of the task's own files was saved. The
// person may clear the marks while the task runs, and its files still hold the data.
type savedMarks struct {
	mu     sync.Mutex
	byPath map[string]fileMarks // folded, since the disk may take two spellings for one file
}

type fileMarks struct {
	sources []policies.Source
	// fromBrowser is set for a page's download, which can be kept before its signed-in site is marked.
	fromBrowser bool
}

// noteMarks comes before a file can be seen at a place.
func (s *Space) noteMarks(p place, fromBrowser bool) {
	s.marks.mu.Lock()
	defer s.marks.mu.Unlock()
	if s.marks.byPath == nil {
		s.marks.byPath = map[string]fileMarks{}
	}
	key := folded(p.String())
	earlier := s.marks.byPath[key]
	s.marks.byPath[key] = fileMarks{guard.WithSources(earlier.sources, s.guard.Marks.List()...), earlier.fromBrowser || fromBrowser}
}

// markAgain comes before the agent learns anything of a file.
func (s *Space) markAgain(path string) error {
	s.marks.mu.Lock()
	marks, known := s.marks.byPath[folded(path)]
	if !known && strings.Contains(path, "~") && !strings.HasPrefix(path, inDir+"/") { // Windows' short name for any of them
		for _, other := range s.marks.byPath {
			marks = fileMarks{guard.WithSources(marks.sources, other.sources...), marks.fromBrowser || other.fromBrowser}
		}
	}
	s.marks.mu.Unlock()
	if marks.fromBrowser {
		marks.sources = guard.WithSources(marks.sources, s.guard.SignedInSources()...)
	}
	if len(marks.sources) == 0 {
		return nil // as in a review after the task, which may have no guard
	}
	return s.guard.Mark(marks.sources...)
}

// forget is for the task's end, after which only the person looks at its files.
func (m *savedMarks) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.byPath = nil
}
