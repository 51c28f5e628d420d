// Package marks remembers which private sources agents have read. A model
// remembers more than a task or a connection does, so a workspace's marks last
// until the person clears them.
package marks

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"gatehouse/policies"
)

// Mark is one stored mark.
type Mark struct {
	Workspace string `json:"workspace"`
	policies.Source
	Since time.Time `json:"since"`
}

// Stored returns the marks of a workspace, or for "" of all, oldest first.
func Stored(ctx context.Context, db *sql.DB, workspace string) ([]Mark, error) {
	rows, err := db.QueryContext(ctx, `SELECT workspace, source, since FROM marks WHERE ? IN ('', workspace) ORDER BY since`, workspace)
	if err != nil {
		return nil, fmt.Errorf("read the marks: %w", err)
	}
	defer rows.Close()
	var marks []Mark
	for rows.Next() {
		var mark Mark
		var source []byte
		var since int64
		if err = rows.Scan(&mark.Workspace, &source, &since); err == nil {
			err = json.Unmarshal(source, &mark.Source)
		}
		if err != nil {
			return nil, fmt.Errorf("read a mark: %w", err)
		}
		mark.Since = time.UnixMicro(since).UTC()
		marks = append(marks, mark)
	}
	return marks, rows.Err()
}

// Store is the marks of all of a core's workspaces.
type Store struct {
	db *sql.DB

	mu   sync.Mutex
	sets map[string]*Set
}

// NewStore returns the marks that are kept in db.
func NewStore(db *sql.DB) *Store { return &Store{db: db, sets: map[string]*Set{}} }

// Workspace returns the marks that a workspace's MCP clients share.
func (s *Store) Workspace(name string) (*Set, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if set := s.sets[name]; set != nil {
		return set, nil
	}
	stored, err := Stored(context.Background(), s.db, name)
	if err != nil {
		return nil, err
	}
	set := &Set{db: s.db, workspace: name, saved: map[string]bool{}}
	for _, mark := range stored {
		set.sources, set.saved[mark.ID()] = append(set.sources, mark.Source), true
	}
	s.sets[name] = set
	return set, nil
}

// Stored returns the marks of a workspace, or for "" of all.
func (s *Store) Stored(ctx context.Context, workspace string) ([]Mark, error) {
	return Stored(ctx, s.db, workspace)
}

// Set is the marks of one reader. The zero value has none and stores none, as
// suits a reader that will remember nothing. It is safe for concurrent use.
type Set struct {
	db        *sql.DB
	workspace string

	mu      sync.Mutex
	sources []policies.Source // replaced, never changed
	saved   map[string]bool
}

// List returns the sources that have been read. The caller must not change it.
func (s *Set) List() []policies.Source {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sources
}

// Reserve stores the mark of a source that is about to be read, so that no
// crash can lose it. It counts from Add, or from the next start.
func (s *Set) Reserve(source policies.Source) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.save(source)
}

// Add marks a source as read. It counts even if it cannot be stored.
func (s *Set) Add(source policies.Source) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id := source.ID(); !slices.ContainsFunc(s.sources, func(known policies.Source) bool { return known.ID() == id }) {
		s.sources = append(slices.Clip(s.sources), source)
	}
	return s.save(source)
}

func (s *Set) save(source policies.Source) error {
	id := source.ID()
	if s.db == nil || s.saved[id] {
		return nil
	}
	encoded, err := json.Marshal(source)
	if err == nil {
		_, err = s.db.Exec(`INSERT OR IGNORE INTO marks (workspace, id, source, since) VALUES (?, ?, ?, ?)`,
			s.workspace, id, string(encoded), time.Now().UnixMicro())
	}
	s.saved[id] = err == nil
	return err
}

// Clear forgets every mark.
func (s *Set) Clear() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		if _, err := s.db.Exec(`DELETE FROM marks WHERE workspace = ?`, s.workspace); err != nil {
			return fmt.Errorf("clear the marks: %w", err)
		}
	}
	s.sources = nil
	clear(s.saved)
	return nil
}
