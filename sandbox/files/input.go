package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"gatehouse/internal/tilde"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

var errHidden = errors.New("it is a link, a device or a secret")

// CheckInput returns the real path of a folder that may be a task's input, or
// says why it may not. own is as in Config.
func CheckInput(given string, own []string) (string, error) {
	dir, err := tilde.Expand(given)
	if err != nil || !filepath.IsAbs(dir) {
		return "", errors.New("it is not a full path")
	}
	dir = resolve(dir)
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("there is no such folder")
	case err != nil:
		return "", fmt.Errorf("it cannot be opened (%w)", cause(err))
	case !info.IsDir():
		return "", errors.New("it is a file, not a folder")
	case filepath.Dir(dir) == dir:
		return "", errors.New("it is the root of the disk")
	case isAmong(info, statAll(homesAndAbove())):
		return "", errors.New("it is the home folder, or contains it")
	}
	return dir, checkPlace(dir, own)
}

// checkPlace refuses a real path that is, or is inside, a folder that no task may read or write.
func checkPlace(dir string, own []string) error {
	slashed := filepath.ToSlash(dir) + "/"
	switch way := andAbove(dir); {
	case slices.ContainsFunc(statAll(way), func(info fs.FileInfo) bool { return isAmong(info, statAll(own)) }),
		slices.ContainsFunc(own, func(path string) bool { return path != "" && within(resolve(path), dir) }):
		return errors.New("it is Gatehouse's own home, or inside it")
	case secretPath(slashed), slices.ContainsFunc(way, func(dir string) bool { return isProfile(os.Lstat, dir) }):
		return errors.New("it is a place where secrets are kept, or inside one")
	case strings.HasPrefix(slashed, "/proc/"), strings.HasPrefix(slashed, "/sys/"), slashed == "/dev/", slashed == "/etc/", slashed == "/private/etc/":
		return errors.New("it belongs to the system")
	}
	return nil
}

// homesAndAbove returns the home folder, by the environment and by the system, and all that contain it.
func homesAndAbove() (dirs []string) {
	if home, err := os.UserHomeDir(); err == nil {
		dirs = slices.Concat(andAbove(home), andAbove(resolve(home)))
	}
	if person, err := user.Current(); err == nil && person.HomeDir != "" {
		dirs = append(dirs, andAbove(resolve(person.HomeDir))...)
	}
	return dirs
}

func andAbove(dir string) []string {
	dirs := []string{dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}

// statAll describes those of the paths that exist. To compare what it returns
// is proof against links and letter case, as to compare paths is not.
func statAll(paths []string) (infos []fs.FileInfo) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path = filepath.Clean(path); filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(folded(dir), folded(path))
	return err == nil && filepath.IsLocal(rel)
}

// inputName returns the input folder as the person gave it, or "".
func (s *Space) inputName() string { return cmp.Or(s.folder, s.policy().Files.Input) }

// input returns the real input folder. It is checked at each use, since the policy and the disk may change.
func (s *Space) input() (string, error) {
	given := s.inputName()
	if given == "" {
		return "", fault.New(fault.NotFound, "this task has no input folder. The person can give one with --folder, or as files.input in the policy")
	}
	dir, err := CheckInput(given, s.own)
	if err != nil {
		return "", fault.New(fault.Denied, "the input folder %.200q is refused: %v. Ask the person for a folder that holds only this job's files; out/ and downloads/ still work", given, err)
	}
	return dir, nil
}

// markInput comes before the agent learns anything of the input folder, even that a file is not there.
func (s *Space) markInput() error {
	if s.reopened {
		return nil // only the person is looking
	}
	return s.guard.Mark(policies.Source{Kind: policies.FromFiles})
}

// openArea opens the folder of a place's area.
func (s *Space) openArea(p place) (tree, error) {
	if p.area != inDir {
		root, err := os.OpenRoot(s.areas[p.area])
		if err != nil {
			return tree{}, p.missing()
		}
		return tree{Root: root}, nil
	}
	dir, err := s.input()
	if err == nil {
		err = s.markInput()
	}
	if err != nil {
		return tree{}, err
	}
	opened, err := s.openPersonal(dir)
	return opened, diskFault(err)
}

func (s *Space) openPersonal(dir string) (tree, error) {
	root, err := os.OpenRoot(dir)
	return tree{Root: root, personal: true, own: statAll(s.own)}, err
}
