package logins

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
)

// glanced is the last List, and the state of the files that it was made from.
type glanced struct {
	mu    sync.Mutex
	files string
	list  []Listed
}

// Glance is List for a screen that reads often. Until a file changes or LookAgain is called,
// it decrypts nothing and raises no further unlock prompt.
func (s *Store) Glance(ctx context.Context) ([]Listed, error) {
	s.last.mu.Lock()
	defer s.last.mu.Unlock()
	files := s.stamp()
	if files == "" || files != s.last.files {
		list, err := s.List(context.WithoutCancel(ctx))
		if err != nil {
			return nil, err
		}
		s.last.files, s.last.list = files, list
	}
	return s.last.list, nil
}

// LookAgain makes the next Glance read the logins anew.
func (s *Store) LookAgain() {
	s.last.mu.Lock()
	defer s.last.mu.Unlock()
	s.last.files = ""
}

func (s *Store) stamp() string {
	entries, _ := os.ReadDir(s.dir) // List reports a failure
	var stamp strings.Builder
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(&stamp, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
