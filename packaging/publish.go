package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatehouse/internal/signature"
)

const checksumsName = "SHA256SUMS"

var releaseFile = regexp.MustCompile(`^(gatehouse[-_].+\.(tar\.gz|zip|msi|deb|rpm|dmg)|SHA256SUMS(-unsigned|\.minisig)?|\.DS_Store)$`)

// holdsOnlyARelease is asked before a folder is deleted. A key such as gatehouse.key may have no other copy.
func holdsOnlyARelease(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() || !releaseFile.MatchString(entry.Name()) {
			return fmt.Errorf("a release replaces all of %s, but %q there is no part of one. Move it away", folder, entry.Name())
		}
	}
	return nil
}

// stage returns an empty folder beside dist, which will take its place.
func stage(dist string) (string, error) {
	out := dist + ".partial"
	if err := errors.Join(holdsOnlyARelease(dist), holdsOnlyARelease(out)); err != nil {
		return "", err
	}
	if err := os.RemoveAll(out); err != nil {
		return "", err
	}
	return out, os.MkdirAll(out, 0o755)
}

// publish adds the checksums, puts the finished release in the place of the last, and says what is signed.
func (r *release) publish(report io.Writer) error {
	names, sums, err := checksums(r.out)
	if err != nil {
		return err
	}
	list := r.name(checksumsName, "", r.signsChecksums())
	if err := os.WriteFile(list, sums, 0o644); err != nil {
		return err
	}
	if r.signsChecksums() {
		signed, err := r.sign(bytes.NewReader(sums), signature.Naming("Gatehouse "+r.version.String(), list))
		if err != nil {
			return err
		}
		if err := os.WriteFile(list+".minisig", signed, 0o644); err != nil {
			return err
		}
	}
	// Again, for the build took minutes.
	if err := holdsOnlyARelease(r.dist); err != nil {
		return err
	}
	if err := os.RemoveAll(r.dist); err != nil {
		return err
	}
	if err := os.Rename(r.out, r.dist); err != nil {
		return err
	}
	r.summarize(report, append(names, filepath.Base(list)))
	return nil
}

// checksums lists a folder's files as sha256sum does.
func checksums(folder string) (names []string, sums []byte, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, nil, err
		}
		names = append(names, entry.Name())
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), entry.Name())
	}
	return names, sums, nil
}

func (r *release) summarize(w io.Writer, names []string) {
	isUnsigned := func(name string) bool { return strings.Contains(name, unsignedMark) }
	list := func(heading string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(w, "%s\n  %s\n", heading, strings.Join(names, "\n  "))
		}
	}
	fmt.Fprintf(w, "\nGatehouse %s is in %s\n", r.version, r.dist)
	list("Signed:", slices.DeleteFunc(slices.Clone(names), isUnsigned))
	unsigned := slices.DeleteFunc(names, func(name string) bool { return !isUnsigned(name) })
	if r.signsChecksums() {
		list("In the signed checksums, but with no signature of their own:", unsigned)
	} else {
		list("Not signed:", unsigned)
		fmt.Fprintf(w, "Nobody can check these with `gatehouse verify`, as %s names no key.\n", minisignKeyVariable)
	}
	if len(unsigned) > 0 {
		fmt.Fprintln(w, "docs/packaging.md says how to sign.")
	}
	if r.version.dirty {
		fmt.Fprintln(w, "The checkout has changes that are not committed, so nobody can build the same again.")
	}
}
