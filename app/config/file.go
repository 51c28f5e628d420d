package config

import (
	"maps"
	"slices"
	"time"
)

// A save is not always one step, so a change counts only once it has been read again.
const (
	rereadAfter = 15 * time.Millisecond
	cutRereads  = 32  // if it looks like half a save
	maxRereads  = 128 // for a file that keeps changing
	writeBlock  = 512 // what programs' write buffers are multiples of
)

// file is one file that the store follows. The store's lock guards it.
type file struct {
	locate func() string
	plan   func(content) (*plan, error)

	path     string
	stamp    stamp
	onDisk   content   // as last read
	inForce  *content  // nil until a version has loaded
	held     *content  // the last good edit, if it lacks a yes
	problem  error     // why onDisk is not in force
	question *question // set while onDisk waits for the person
	refused  bool
}

func (f *file) read() content {
	f.path = f.locate()
	f.stamp = stampOf(f.path)
	return read(f.path)
}

// changed brings onDisk up to date, and reports whether it differs.
func (f *file) changed() bool {
	if f.stamp.holds(f.path) {
		return false
	}
	found := f.read()
	for same, all := 0, 0; !found.equal(f.onDisk); all++ {
		if same >= f.rereadsFor(found) || all == maxRereads {
			f.onDisk = found
			return true
		}
		time.Sleep(rereadAfter)
		if again := f.read(); again.equal(found) {
			same++
		} else {
			found, same = again, 0
		}
	}
	return false
}

// rereadsFor is higher for what an editor leaves in the middle of a save. To load
// that would narrow the rules, and the whole file would then widen them.
func (f *file) rereadsFor(found content) int {
	if !f.onDisk.blank() && (found.blank() || len(found.data)%writeBlock == 0) {
		return cutRereads
	}
	return 1
}

// refresh looks at the team policy, the settings, the services and the given policies, and acts on what changed.
func (s *Store) refresh(policyFiles ...*file) {
	if s.ctx.Err() != nil {
		return
	}
	s.findServices()
	changed := s.teamChanged()
	check := func(f *file) {
		if f.changed() {
			f.withdraw()
			f.refused, f.problem, changed = false, nil, true
		}
	}
	check(s.settingsFile)
	for _, f := range s.serviceFiles {
		check(f)
	}
	for _, f := range policyFiles {
		check(f)
	}
	if changed {
		s.judgeAll()
		s.options.Changed()
	}
}

// findServices starts to follow service files that are new.
func (s *Store) findServices() {
	dir := s.home.Services()
	if s.serviceFiles == nil || s.servicesDir.holds(dir) {
		return
	}
	s.servicesDir = stampOf(dir)
	paths, err := list(dir)
	if s.servicesUnlisted = err != nil; s.servicesUnlisted {
		s.servicesDir = stamp{} // until it can be listed, its services are unknown and so refused
	}
	for name := range paths {
		if s.serviceFiles[name] == nil {
			s.serviceFiles[name] = &file{
				locate: func() string { return locate(s.home.Service(name)) },
				plan:   func(c content) (*plan, error) { return s.planService(name, c) },
				onDisk: content{missing: true},
			}
		}
	}
}

// loadServices puts the first versions of the service files in force, together.
func (s *Store) loadServices() {
	s.serviceFiles = map[string]*file{}
	s.findServices()
	contents := map[string]content{}
	for name, f := range s.serviceFiles {
		f.onDisk = f.read()
		contents[name] = f.onDisk
	}
	set := parseServices(contents)
	s.services = set.good
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		if f, err := s.serviceFiles[name], set.broken[name]; err != nil {
			s.broken(f, err)
		} else {
			s.loaded(f, f.onDisk)
		}
	}
}

// files lists all that the store follows, services before the policies that use them.
func (s *Store) files() []*file {
	files := []*file{s.settingsFile}
	for _, name := range slices.Sorted(maps.Keys(s.serviceFiles)) {
		files = append(files, s.serviceFiles[name])
	}
	return append(files, s.policyFiles()...)
}

func (s *Store) policyFiles() []*file {
	var files []*file
	for _, name := range slices.Sorted(maps.Keys(s.workspaces)) {
		files = append(files, s.workspaces[name].file)
	}
	return files
}
