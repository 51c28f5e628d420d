package config

import (
	"context"
	"net/http"
	"time"

	"gatehouse/app/home"
	"gatehouse/app/team"
	"gatehouse/policies"
	"gatehouse/vault/oauth"
)

// ceiling is the one place where the team policy is put over a person's own files.
type ceiling team.Status

func (c ceiling) overRules(own *policies.Rules) *policies.Rules { return own.Under(c.Ceiling) }

func (c ceiling) overSettings(own *policies.Settings) *policies.Settings { return own.Under(c.Ceiling) }

// LoadTeam reads the team policy from the admin's folder or the cache, with no network.
func LoadTeam(h home.Home) team.Status { return team.Open(team.System(h)).Read() }

// FetchTeam is LoadTeam after a download, if the policy comes from an address.
func FetchTeam(ctx context.Context, h home.Home) team.Status {
	return team.Open(team.System(h)).Fetch(ctx, oauth.NewTransport(func() string {
		if settings, err := LoadSettings(h); err == nil {
			return settings.Proxy
		}
		return ""
	}))
}

// UnderTeam returns a person's own rules as they would hold on this machine.
func UnderTeam(h home.Home, own *policies.Rules) *policies.Rules {
	return ceiling(LoadTeam(h)).overRules(own)
}

// Team returns how the team policy stands. It takes no lock.
func (s *Store) Team() team.Status { return *s.team.Load() }

func (s *Store) teamTransport() http.RoundTripper {
	return oauth.NewTransport(func() string { return s.Settings().Proxy })
}

// openTeam waits for a download only if nothing could be allowed without one.
func (s *Store) openTeam(place team.Place) (fetched bool) {
	s.teamSource = team.Open(place)
	status := s.teamSource.Read()
	s.team.Store(&status)
	s.publish()
	if status.State != team.Closed || status.Address == "" {
		return false
	}
	s.team.Store(new(s.teamSource.Fetch(s.ctx, s.teamTransport())))
	s.publish()
	return true
}

// teamChanged takes in the team policy as it is now. Nobody is asked: it is the admin's.
func (s *Store) teamChanged() bool {
	if s.teamStamps.hold() {
		return false
	}
	s.teamStamps = stampAll(s.teamSource.Paths())
	before, now := s.Team(), s.teamSource.Read()
	// The policy and its signature are replaced one after the other, and match only after both.
	for i := 0; i < cutRereads && now.State == team.Closed && before.State == team.InForce; i++ {
		time.Sleep(rereadAfter)
		now = s.teamSource.Read()
	}
	if now.Same(before) {
		return false
	}
	s.team.Store(&now)
	s.reportTeam()
	return true
}

func (s *Store) reportTeam() {
	if s.options.Loaded != nil {
		s.events = append(s.events, Event{Team: s.team.Load()})
	}
}

// stamps vouch for several files, by path. None vouch for nothing.
type stamps map[string]stamp

func stampAll(paths []string) stamps {
	all := make(stamps, len(paths))
	for _, path := range paths {
		all[path] = stampOf(path)
	}
	return all
}

func (all stamps) hold() bool {
	for path, s := range all {
		if !s.holds(path) {
			return false
		}
	}
	return len(all) > 0
}
