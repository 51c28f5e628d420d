// Package team finds the team's signed policy, and decides whether to trust it.
// What the policy means is in package policies.
package team

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"gatehouse/app/home"
)

// The files of the admin's folder.
const (
	KeyFile    = "team.pub"
	PolicyFile = "team.toml"
	SourceFile = "source.toml"
)

// besideProgram is set only by the linker, for the end-to-end tests. It names a
// folder beside the program, which then stands for the system's.
var besideProgram string

// Place is where a team's files are. The zero value has no team.
type Place struct {
	Folder string // the admin's
	// Memories are the folders that each keep the newest policy seen.
	Memories []string
	// Offline makes do with the memories, and downloads nothing.
	Offline bool

	anyOwner bool  // tests have no admin
	err      error // why Folder is not known
}

// At is a place for tests, in which the user counts as an admin.
func At(folder string, memories ...string) Place {
	return Place{Folder: folder, Memories: memories, anyOwner: true}
}

// System is this machine's place. The home only adds a memory, and in a test
// program there is no team, whatever the developer's machine has.
func System(h home.Home) Place {
	own := filepath.Join(h.Data, "team")
	switch {
	case isTestProgram():
		return Place{}
	case besideProgram != "":
		program, err := os.Executable()
		folder := filepath.Join(filepath.Dir(program), besideProgram)
		place := At(folder, folder+"-seen", own)
		place.err = err
		return place
	}
	folder, err := systemFolder()
	return Place{Folder: folder, Memories: []string{own}, err: err}
}

// isTestProgram goes by what `go test` has linked in, which no renaming changes.
var isTestProgram = sync.OnceValue(func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && strings.HasSuffix(info.Path, ".test")
})

// memories adds the account's own, which is looked up only where there is a team.
func (p Place) memories() []string {
	if p.anyOwner || accountMemory() == "" {
		return p.Memories
	}
	return append([]string{accountMemory()}, p.Memories...)
}

// accountMemory goes by the system's record of the account, since HOME is as
// easily changed as GATEHOUSE_HOME.
var accountMemory = sync.OnceValue(func() string {
	person, _ := os.UserHomeDir() // for an account that has no record
	if account, err := user.Current(); err == nil {
		person = account.HomeDir
	}
	switch {
	case person == "":
		return ""
	case runtime.GOOS == "windows":
		return filepath.Join(person, "AppData", "Local", "gatehouse-team")
	case runtime.GOOS == "darwin":
		return filepath.Join(person, "Library", "Application Support", "gatehouse-team")
	}
	return filepath.Join(person, ".local", "state", "gatehouse-team")
})
