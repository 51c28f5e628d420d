package config

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gatehouse/app/team"
	"gatehouse/app/team/teamtest"
)

// settledTeam is a store under a team whose files are old enough for their stats to vouch for them.
func settledTeam(t *testing.T) (*teamtest.Lead, *Store, *Workspace) {
	lead := teamtest.New(t)
	lead.Publish("name = 'Shop'")
	s, err := Open(newHome(t), Options{Team: &lead.Place})
	must(t, err)
	t.Cleanup(s.Close)
	w, err := s.Workspace("p")
	must(t, err)
	for _, path := range s.teamSource.Paths() {
		if exists(path) {
			must(t, os.Chtimes(path, longAgo, longAgo))
		}
	}
	w.Refresh()
	s.mu.Lock()
	defer s.unlock()
	if !s.teamStamps.hold() || s.Team().State != team.InForce {
		t.Fatalf("each call would read the team's files, which stand at %+v", s.Team())
	}
	return lead, s, w
}

var longAgo = time.Unix(1e9, 0)

func TestAChangeToTheTeamsFilesHoldsAtTheNextCall(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(folder string) error{
		"an edit":      func(folder string) error { return os.WriteFile(filepath.Join(folder, team.PolicyFile), nil, 0o644) },
		"no signature": func(folder string) error { return os.Remove(filepath.Join(folder, "team.toml.minisig")) },
		"another key":  func(folder string) error { return os.WriteFile(filepath.Join(folder, team.KeyFile), nil, 0o644) },
		"a higher serial": func(folder string) error {
			return os.WriteFile(filepath.Join(folder, team.SourceFile), []byte("min_serial = 9"), 0o644)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lead, _, w := settledTeam(t)
			must(t, spoil(lead.Place.Folder))
			if w.Refresh(); w.Rules().Team.Closed == "" {
				t.Error("the old policy is still in force")
			}
		})
	}
	lead, _, w := settledTeam(t)
	lead.Publish("name = 'Next'")
	if w.Refresh(); w.Rules().Team.Name != "Next" {
		t.Errorf("in force is %+v", w.Rules().Team)
	}
}

func TestAChangeThatNoStatShowsClosesToo(t *testing.T) {
	t.Parallel()
	lead, s, _ := settledTeam(t)
	path := filepath.Join(lead.Place.Folder, team.PolicyFile)
	text, err := os.ReadFile(path)
	must(t, err)
	s.mu.Lock() // so that nothing sees the file before its time is put back
	err = os.WriteFile(path, bytes.Replace(text, []byte("Shop"), []byte("Shoq"), 1), 0o644)
	restored := os.Chtimes(path, longAgo, longAgo)
	s.unlock()
	must(t, err)
	must(t, restored)
	eventually(t, "the team's policy is closed", func() bool { return s.Team().State == team.Closed })
}
