package team

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"gatehouse/internal/atomicfile"
	"gatehouse/internal/signature"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

const memoryFile = "newest.json"

// signed is a policy with its signature. The newest one seen is kept whole, as both the
// cache and the record of the highest serial: so no serial can be claimed that was never signed.
type signed struct {
	Policy    []byte    `json:"policy"`
	Signature []byte    `json:"signature"`
	Fetched   time.Time `json:"fetched,omitzero"`
}

// version is a signed policy that has been verified.
type version struct {
	signed
	team *policies.Team
}

// recall returns what one memory holds, or nil if that does not verify with the key.
func (s *Source) recall(dir string, f folder) *version {
	var kept signed
	data, err := textfile.Read(filepath.Join(dir, memoryFile), 2*(policies.MaxFileSize+signature.MaxSize))
	if err != nil || json.Unmarshal(data, &kept) != nil {
		return nil
	}
	if kept.Fetched.After(s.now()) { // it would outrank every real download
		kept.Fetched = time.Time{}
	}
	v, _ := s.verify(f, kept) // a damaged memory is as good as none
	return v
}

// newest is the best of all the memories, and of what this process has seen.
func (s *Source) newest(f folder) (best *version) {
	if s.held != nil {
		best, _ = s.verify(f, s.held.signed) // the key may have changed
	}
	for _, dir := range s.place.memories() {
		if v := s.recall(dir, f); v != nil && v.follows(best) {
			best = v
		}
	}
	return best
}

func (v *version) follows(old *version) bool {
	return old == nil || v.team.Serial > old.team.Serial || v.team.Hash == old.team.Hash && v.Fetched.After(old.Fetched)
}

// remember brings each memory up to v. One is enough, since a server's account may have no home.
func (s *Source) remember(f folder, v *version) error {
	if s.held != nil && s.held.team == v.team && !v.follows(s.held) {
		return nil
	}
	var faults []error
	memories := s.place.memories()
	for _, dir := range memories {
		if err := s.store(dir, f, v); err != nil {
			faults = append(faults, err)
		}
	}
	if len(faults) == len(memories) {
		return fmt.Errorf("its serial cannot be recorded (%w); free some disk space, or let this account write there", errors.Join(faults...))
	}
	s.held = v
	return nil
}

func (s *Source) store(dir string, f folder, v *version) error {
	if !v.follows(s.recall(dir, f)) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	data, err := json.Marshal(v.signed)
	if err == nil && v.follows(s.recall(dir, f)) { // another process may have been first, with a newer one
		err = atomicfile.Write(filepath.Join(dir, memoryFile), data)
	}
	return errors.Join(err, lock.Unlock())
}
