package team

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"gatehouse/internal/signature"
	"gatehouse/policies"
)

// State says whether a team policy holds.
type State string

// The states. Closed is a team whose policy cannot be trusted, so that nothing is allowed.
const (
	None    State = "none"
	InForce State = "in_force"
	Closed  State = "closed"
)

// Status is what came of one reading, and the row of `team --json`.
type Status struct {
	State   State     `json:"state"`
	Folder  string    `json:"folder,omitempty"`
	Address string    `json:"url,omitempty"`
	Name    string    `json:"name,omitempty"`
	Serial  int64     `json:"serial,omitempty"`
	Hash    string    `json:"sha256,omitempty"`
	Fetched time.Time `json:"fetched,omitzero"`
	// Problem is why it is closed or, if it is in force, why the last download failed.
	Problem string `json:"problem,omitempty"`
	// Ceiling is nil only if there is no team.
	Ceiling *policies.Team `json:"-"`
}

// Same reports whether nothing differs but the time of the download.
func (s Status) Same(other Status) bool {
	return s.State == other.State && s.Hash == other.Hash && s.Problem == other.Problem && s.Address == other.Address
}

// Notice is what the person should be told, or "" if all is well.
func (s Status) Notice() string {
	switch {
	case s.State == Closed:
		return "Nothing is allowed, because the team policy cannot be trusted: " + s.Problem
	case s.Problem != "":
		return fmt.Sprintf("The team policy could not be refreshed, so serial %d stays in force: %s", s.Serial, s.Problem)
	}
	return ""
}

// Source reads the team policy of one place.
type Source struct {
	place Place
	now   func() time.Time

	mu       sync.Mutex
	verified map[[3][sha256.Size]byte]*policies.Team // by key, policy and signature
	held     *version                                // the last one remembered
	fetchErr error                                   // of the last download
}

// Open returns the source of a place. It reads nothing yet.
func Open(place Place) *Source {
	return &Source{place: place, now: time.Now, verified: map[[3][sha256.Size]byte]*policies.Team{}}
}

// Read verifies the admin's folder and the cache as they are now. It uses no network.
func (s *Source) Read() Status {
	status := Status{State: None, Folder: s.place.Folder}
	if !s.place.hasTeam() {
		return status
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f, err := s.place.readFolder()
	var v *version
	if err == nil {
		v, err = s.current(f)
	}
	status.Address = f.address
	if err != nil {
		status.State, status.Problem, status.Ceiling = Closed, err.Error(), policies.ClosedTeam(err.Error())
		return status
	}
	status.State, status.Ceiling, status.Fetched = InForce, v.team, v.Fetched
	status.Name, status.Serial, status.Hash = v.team.Name, v.team.Serial, v.team.Hash
	if s.fetchErr != nil && f.address != "" {
		status.Problem = s.fetchErr.Error()
	}
	return status
}

func (s *Source) current(f folder) (*version, error) {
	if f.address == "" {
		return s.accept(f, f.local)
	}
	var lack string
	v := s.newest(f)
	switch {
	case v == nil:
		lack = "there is no good copy of " + f.address + " here"
	case v.team.Serial < f.minSerial:
		lack = fmt.Sprintf("the copy here has serial %d, below the min_serial of %d", v.team.Serial, f.minSerial)
	case f.maxAge > 0 && s.now().Sub(v.Fetched).Abs() > f.maxAge:
		lack = fmt.Sprintf("the copy here was not fetched within the max_age of %v", f.maxAge)
	default:
		return v, s.remember(f, v)
	}
	if _, err := s.readKey(f); err != nil {
		return nil, err
	}
	if s.fetchErr != nil {
		return nil, fmt.Errorf("%s, and %w", lack, s.fetchErr)
	}
	return nil, fmt.Errorf("%s; run `gatehouse team` to fetch it", lack)
}

// accept verifies a policy, holds it against those seen before, and remembers it.
func (s *Source) accept(f folder, candidate signed) (*version, error) {
	// Round drops the monotonic clock, by which a copy would not age while the machine sleeps.
	candidate.Fetched = candidate.Fetched.Round(0)
	if s.held != nil && s.held.Fetched.After(candidate.Fetched) {
		s.held.Fetched = time.Time{} // the clock has been set back, and that date would outrank this download
	}
	v, err := s.verify(f, candidate)
	if err != nil {
		return nil, err
	}
	name, serial := s.nameOf(f), v.team.Serial
	switch old := s.newest(f); {
	case serial < f.minSerial:
		return nil, fmt.Errorf("%s has serial %d, below the min_serial of %d; an admin must put the newest policy there", name, serial, f.minSerial)
	case old != nil && serial < old.team.Serial:
		return nil, fmt.Errorf("%s has serial %d, older than %d, which was seen before; an admin must put the newest policy there, or sign this one with a higher serial", name, serial, old.team.Serial)
	case old != nil && serial == old.team.Serial && v.team.Hash != old.team.Hash:
		return nil, fmt.Errorf("%s is not the policy that was seen before with serial %d; an admin must raise its serial, and sign it again", name, serial)
	}
	return v, s.remember(f, v)
}

func (s *Source) nameOf(f folder) string { return cmp.Or(f.address, s.place.path(PolicyFile)) }

// verify parses nothing that the key has not signed.
func (s *Source) verify(f folder, candidate signed) (*version, error) {
	id := [3][sha256.Size]byte{sha256.Sum256([]byte(f.key)), sha256.Sum256(candidate.Policy), sha256.Sum256(candidate.Signature)}
	if team := s.verified[id]; team != nil {
		return &version{candidate, team}, nil
	}
	key, err := s.readKey(f)
	if err != nil {
		return nil, err
	}
	if err := signature.Verify(key, bytes.NewReader(candidate.Policy), candidate.Signature); err != nil {
		return nil, fmt.Errorf("the signature of %s is bad (%w); an admin must put the signed policy and its %s there together, unchanged", s.nameOf(f), err, signature.Extension)
	}
	team, err := policies.ParseTeam(s.nameOf(f), candidate.Policy)
	if err != nil {
		return nil, fmt.Errorf("%w; an admin must correct it and sign it again, or update Gatehouse", err)
	}
	s.verified[id] = team
	return &version{candidate, team}, nil
}

func (s *Source) readKey(f folder) (signature.PublicKey, error) {
	key, err := signature.ParsePublicKey([]byte(f.key))
	if err != nil {
		err = fmt.Errorf("%s: %w; an admin must put the team's public key there", s.place.path(KeyFile), err)
	}
	return key, err
}
