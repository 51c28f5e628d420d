package config

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/fsnotify/fsnotify"

	"gatehouse/app/home"
	"gatehouse/app/team"
	"gatehouse/policies"
)

// Options connects a Store to the core.
type Options struct {
	// Confirm asks the person about an edit that widens, and returns nil for a
	// yes. It runs on a goroutine of its own, and must return once ctx is done.
	// If Confirm is nil, such edits apply at once.
	Confirm func(ctx context.Context, change Change) error
	// Loaded, if set, gets each event in order, one at a time. The first comes
	// before Open returns if there is a settings file.
	Loaded func(Event)
	// Changed, if set, is called when a file has changed on disk, or a policy's has
	// come or gone. It must neither block nor use the store.
	Changed func()
	// Team, if set, takes the place of the system's team folder.
	Team *team.Place
}

// Change is an edit that waits for the person. Its text comes from the file.
type Change struct {
	File       string
	Workspaces []string // those in use that it widens; none for the settings
	Adds       []string // what it adds, in plain words
	Diff       string   // unified, from the version in force
}

// The outcomes of an Event.
const (
	Loaded  = "loaded"
	Broken  = "broken"
	Refused = "refused"
)

// Event says what became of one version of a file.
type Event struct {
	File    string
	Hash    string // hex SHA-256 of that version; empty if the file is gone or unreadable
	Outcome string // Loaded, Broken or Refused
	Err     error  // why it was not loaded
	// Team is set, and nothing else is, if the event is a change in how the team policy stands.
	Team *team.Status
}

// Store keeps the policies, services and settings that are in force, and follows
// edits to their files.
type Store struct {
	home     home.Home
	options  Options
	settings atomic.Pointer[policies.Settings]
	edited   atomic.Pointer[chan struct{}]

	teamSource *team.Source
	team       atomic.Pointer[team.Status]

	ctx     context.Context // done once the store is closed
	cancel  context.CancelFunc
	running sync.WaitGroup
	rewatch chan struct{} // there are new files to watch

	mu               sync.Mutex // release with unlock
	settingsFile     *file
	approvedSettings *policies.Settings
	workspaces       map[string]*Workspace
	teamStamps       stamps
	policiesDir      stamp
	policyNames      []string
	serviceFiles     map[string]*file // nil until a workspace is first used
	servicesDir      stamp
	servicesUnlisted bool
	services         map[string]*policies.Service // the person's own, as in force
	events           []Event                      // not yet given to Options.Loaded
	delivering       bool
}

// Open loads the settings and starts to follow edits. Policies and services are
// loaded when a workspace is first used.
func Open(h home.Home, options Options) (*Store, error) {
	return open(h, options, fsnotify.NewWatcher)
}

func open(h home.Home, options Options, newWatcher func() (*fsnotify.Watcher, error)) (*Store, error) {
	if options.Changed == nil {
		options.Changed = func() {}
	}
	s := &Store{home: h, options: options, workspaces: map[string]*Workspace{}, rewatch: make(chan struct{}, 1)}
	s.settingsFile = &file{locate: h.Settings, plan: s.planSettings}
	first := s.settingsFile.read()
	settings, err := parseSettings(first)
	if err != nil {
		return nil, err
	}
	s.approvedSettings = settings
	s.ctx, s.cancel = context.WithCancel(context.Background())
	fetched := s.openTeam(*cmp.Or(options.Team, new(team.System(h))))

	s.mu.Lock()
	defer s.unlock()
	s.settingsFile.onDisk = first
	s.loaded(s.settingsFile, first)
	if s.Team().State != team.None {
		s.reportTeam()
	}
	s.running.Go(func() { s.watch(newWatcher) })
	s.running.Go(func() { s.teamSource.KeepFresh(s.ctx, s.teamTransport(), fetched) })
	return s, nil
}

// Close withdraws the waiting questions and stops following edits. What is in
// force stays readable.
func (s *Store) Close() {
	s.mu.Lock()
	s.cancel()
	s.unlock()
	s.running.Wait()
}

// Settings returns the settings in force. It takes no lock.
func (s *Store) Settings() *policies.Settings { return s.settings.Load() }

// unlock releases the store and delivers its events. They are delivered outside
// the lock, so that Options.Loaded may use the store.
func (s *Store) unlock() {
	for len(s.events) > 0 && !s.delivering {
		events := s.events
		s.events, s.delivering = nil, true
		s.mu.Unlock()
		for _, event := range events {
			s.options.Loaded(event)
		}
		s.mu.Lock()
		s.delivering = false
	}
	s.mu.Unlock()
}

func (s *Store) report(c content, outcome string, err error) {
	if s.options.Loaded != nil {
		s.events = append(s.events, Event{File: c.path, Hash: c.hash(), Outcome: outcome, Err: err})
	}
}
