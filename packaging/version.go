package main

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A version is the last tag, and how far the checkout is past it. Before any tag that is 0.0.0.
type version struct {
	major, minor, patch int
	pre                 string // "rc.1" of v1.2.0-rc.1
	commits             int    // since the tag
	commit              string // the full hash
	dirty               bool
}

// String is what `gatehouse version` and file names say: 1.2.0, 1.2.0-rc.1, 1.2.0+5.g0123abcd.dirty.
func (v version) String() string { return v.join("-") }

// linux is the form for deb and rpm, where a tilde sorts before the release itself.
func (v version) linux() string { return v.join("~") }

// numbers is the form for macOS: 1.2.0.
func (v version) numbers() string { return fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.patch) }

// msi is the form for Windows: 1.2.0.5. Windows Installer compares only the first three numbers.
func (v version) msi() string { return fmt.Sprintf("%s.%d", v.numbers(), v.commits) }

func (v version) join(beforePre string) string {
	text := v.numbers()
	if v.pre != "" {
		text += beforePre + v.pre
	}
	if v.commits > 0 || v.dirty {
		text += fmt.Sprintf("+%d.g%.8s", v.commits, v.commit)
	}
	if v.dirty {
		text += ".dirty"
	}
	return text
}

var tagPattern = regexp.MustCompile(`^v(0|[1-9]\d{0,4})\.(0|[1-9]\d{0,4})\.(0|[1-9]\d{0,4})(?:-([0-9A-Za-z]+(?:\.[0-9A-Za-z]+)*))?$`)

func parseTag(tag string) (version, error) {
	parts := tagPattern.FindStringSubmatch(tag)
	if parts == nil {
		return version{}, fmt.Errorf("the tag %q is not a version. Name it like v1.2.0 or v1.2.0-rc.1", tag)
	}
	v := version{pre: parts[4]}
	v.major, _ = strconv.Atoi(parts[1])
	v.minor, _ = strconv.Atoi(parts[2])
	v.patch, _ = strconv.Atoi(parts[3])
	if v.major > 255 || v.minor > 255 || v.patch > 65535 {
		return version{}, fmt.Errorf("the tag %s is past what a Windows installer can hold, which is 255.255.65535", tag)
	}
	return v, nil
}

// readVersion returns the version of a checkout and the time of its commit.
func readVersion(root string) (v version, at time.Time, err error) {
	git := func(args ...string) string {
		if err != nil {
			return ""
		}
		var printed string
		printed, err = output(exec.Command("git", append([]string{"-C", root}, args...)...))
		return strings.TrimSpace(printed)
	}
	commit, seconds, _ := strings.Cut(git("log", "-1", "--no-show-signature", "--format=%H %ct"), " ")
	// The highest tag, so that a release wins over its candidate on the same commit.
	tag, _, _ := strings.Cut(git("-c", "versionsort.suffix=-", "tag", "--list", "--no-column", "--merged=HEAD", "--sort=-version:refname", "v[0-9]*"), "\n")
	since := "HEAD"
	if tag != "" {
		since = "refs/tags/" + tag + "..HEAD"
	}
	commits := git("rev-list", "--count", since)
	changes := git("status", "--porcelain", "--untracked-files=normal")
	shallow := git("rev-parse", "--is-shallow-repository")
	if err != nil {
		return v, at, fmt.Errorf("a release takes its version from git (the package git), so build it in a clone: %w", err)
	}
	if shallow == "true" && commits != "0" {
		return v, at, errors.New("this clone lacks the history that the version is counted from. Run: git fetch --unshallow --tags")
	}
	if tag != "" {
		if v, err = parseTag(tag); err != nil {
			return v, at, err
		}
	}
	v.commit, v.dirty = commit, changes != ""
	if v.commits, err = strconv.Atoi(commits); err != nil {
		return v, at, err
	}
	unix, err := strconv.ParseInt(seconds, 10, 64)
	return v, time.Unix(unix, 0).UTC(), err
}
