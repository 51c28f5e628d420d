package config

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// pollInterval is how late an edit is seen where the system gives no notice of it.
const pollInterval = time.Second

// watch follows edits until the store is closed. It polls even with a watcher,
// which hears nothing of a network drive or of a folder that is made later.
func (s *Store) watch(newWatcher func() (*fsnotify.Watcher, error)) {
	var events <-chan fsnotify.Event
	var faults <-chan error
	watcher, err := newWatcher()
	if err == nil {
		defer func() { _ = watcher.Close() }()
		events, faults = watcher.Events, watcher.Errors
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for noticed := false; ; {
		if err == nil {
			s.addWatches(watcher)
		}
		s.sweep(noticed)
		select {
		case <-s.ctx.Done():
			return
		case <-events:
			noticed = true
		case fault := <-faults:
			noticed = fault != nil // events may have been lost
		case <-s.rewatch:
			noticed = false
		case <-poll.C:
			noticed = false
		}
	}
}

// addWatches watches the two folders, and each file that is elsewhere for itself:
// the target of a link, and the settings, whose folder the journal keeps busy.
func (s *Store) addWatches(watcher *fsnotify.Watcher) {
	paths := []string{s.home.Policies(), s.home.Services()}
	s.mu.Lock()
	for _, f := range s.files() {
		paths = append(paths, f.path)
	}
	s.unlock()
	watched := watcher.WatchList()
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err == nil && !slices.Contains(watched, target) && !slices.Contains(watched, filepath.Dir(target)) {
			if watcher.Add(target) == nil { // what cannot be watched is polled
				watched = append(watched, target)
			}
		}
	}
}

// sweep refreshes every file. After a notice it trusts no stamp, since a program
// can put a file's time back.
func (s *Store) sweep(noticed bool) {
	s.mu.Lock()
	defer s.unlock()
	for _, f := range s.files() {
		if noticed || f.stamp.missing { // it may be back with its extension in another case
			f.stamp = stamp{}
		}
	}
	s.teamStamps = nil // they show no new owner, and no max_age that has run out
	s.refresh(s.policyFiles()...)
	if !s.policiesDir.holds(s.home.Policies()) {
		s.policiesDir = stampOf(s.home.Policies())
		if names := Workspaces(s.home); !slices.Equal(names, s.policyNames) {
			s.policyNames = names
			s.options.Changed()
		}
	}
}
