// Package verify checks that a download is the one that a team signed.
package verify

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gatehouse/internal/signature"
	"gatehouse/internal/textfile"
)

const (
	sumsName    = "SHA256SUMS"
	maxSumsSize = 1 << 20
)

// Result is what is known of a file that passed.
type Result struct {
	SHA256    string `json:"sha256"`
	Signature string `json:"signature"`
	KeyID     string `json:"key_id"`
	// Comment is the signer's own text, signed with the rest.
	Comment string `json:"trusted_comment"`
}

// File checks path by the signed list sums. If that is empty, it takes the file's
// own signature, or else the list beside it. An error is a *Failure unless a file
// could not be read.
func File(path string, key signature.PublicKey, sums string) (Result, error) {
	if info, err := os.Stat(path); err != nil {
		return Result{}, unreadable(path, err)
	} else if !info.Mode().IsRegular() {
		return Result{}, fmt.Errorf("%s: %w; name the file that you downloaded", path, textfile.ErrNotRegular)
	}
	file, err := os.Open(path)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = file.Close() }()

	if sums != "" {
		return byList(file, key, sums)
	}
	if exists(path + signature.Extension) {
		return byOwnSignature(file, key)
	}
	if sums = filepath.Join(filepath.Dir(path), sumsName); exists(sums) {
		return byList(file, key, sums)
	}
	if first := firstName(path); first != path && exists(first+signature.Extension) {
		return Result{}, fail(Renamed, "%s has no signature under that name; a browser may have renamed it. Rename it to %s and verify again.", path, filepath.Base(first))
	}
	return Result{}, fail(Unsigned, "%s has no signature beside it. Download %s and %[2]s.minisig into its folder, or name the list with --sums. "+
		"If the release has none, or has only %[2]s-unsigned, it is unsigned and cannot be checked.", path, sumsName)
}

// KeyIsBeside reports whether a key's file lies in the folder of the download,
// where whoever could replace the one may have replaced the other.
func KeyIsBeside(key, path string) bool {
	keys, err1 := os.Stat(filepath.Dir(key))
	downloads, err2 := os.Stat(filepath.Dir(path))
	return exists(key) && err1 == nil && err2 == nil && os.SameFile(keys, downloads)
}

// signed checks content by the signature beside path.
func signed(path string, content io.Reader, key signature.PublicKey) (Result, error) {
	result := Result{Signature: path + signature.Extension, KeyID: signature.ID(key)}
	text, err := textfile.Read(result.Signature, signature.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, fail(Unsigned, "%s is not signed: there is no %s. Download that too. If the release has none, it is unsigned: ask its makers for a signed one.", path, result.Signature)
	}
	if err != nil {
		return Result{}, err
	}
	hash := sha256.New()
	if result.Comment, err = signature.VerifiedComment(key, io.TeeReader(content, hash), text); err != nil {
		return Result{}, explain(path, err)
	}
	result.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return result, nil
}

// byOwnSignature minds the name in the comment. Or else anything that the key ever
// signed, such as the list of a release, would pass under an installer's name.
func byOwnSignature(file *os.File, key signature.PublicKey) (Result, error) {
	result, err := signed(file.Name(), file, key)
	if name := signature.NamedFile(result.Comment); name != "" && !strings.EqualFold(name, filepath.Base(file.Name())) {
		return Result{}, fail(Renamed, "%s was signed under another name. If you meant to get %s, give it and its signature that name and verify again.", file.Name(), name)
	}
	return result, err
}

func byList(file *os.File, key signature.PublicKey, list string) (Result, error) {
	// It is read once, so that the bytes that were checked are the ones that are used.
	data, err := textfile.Read(list, maxSumsSize)
	if err != nil {
		return Result{}, unreadable(list, err)
	}
	result, err := signed(list, bytes.NewReader(data), key)
	if err != nil {
		return Result{}, err
	}
	sums, err := parseSums(data)
	if err != nil {
		return Result{}, fail(BadList, "%s is signed, but is not a list of checksums: %v. Name the release's %s with --sums, or tell its makers.", list, err, sumsName)
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return Result{}, err
	}
	result.SHA256 = hex.EncodeToString(hash.Sum(nil))
	if err := listed(file.Name(), result.SHA256, list, sums); err != nil {
		return Result{}, err
	}
	return result, nil
}

// listed wants the name to match as well as the hash, lest one signed file pass for another.
func listed(path, hash, list string, sums []sum) error {
	name := filepath.Base(path)
	var known bool
	var realName string
	for _, entry := range sums {
		sameName := strings.EqualFold(entry.name, name)
		if entry.hash == hash {
			if sameName {
				return nil
			}
			realName = entry.name
		}
		known = known || sameName || entry.name == firstName(name)
	}
	switch {
	case realName != "":
		return fail(Renamed, "%s was signed under another name; a browser may have renamed it. If you meant to get %s, give it that name and verify again.", path, realName)
	case known:
		return fail(Changed, "%s is not the file that was signed: its hash differs from the one in %s. %s", path, list, downloadAgain)
	}
	return fail(NotListed, "%s is not in %s. Download the list and its signature from the same release as the file.", path, list)
}

// copyMark is what browsers put in the name of a second download: "x (1).deb", "x.tar(1).gz".
var copyMark = regexp.MustCompile(` ?\(\d+\)`)

func firstName(path string) string {
	folder, name := filepath.Split(path)
	return folder + copyMark.ReplaceAllString(name, "")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; check its name and folder", path, fs.ErrNotExist)
	}
	return err
}
