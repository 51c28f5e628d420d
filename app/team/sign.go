package team

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"

	"gatehouse/internal/atomicfile"
	"gatehouse/internal/signature"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

// ErrSerial means that machines which have seen the last signed version would refuse this one.
var ErrSerial = errors.New("the serial has not risen")

var signedComment = regexp.MustCompile(`(?m)^trusted comment: gatehouse team policy serial:(\d+) sha256:(\w+)`)

// Signed is the row of `policy sign --json`.
type Signed struct {
	File    string `json:"signature"`
	Serial  int64  `json:"serial"`
	Hash    string `json:"sha256"`
	KeyID   string `json:"key_id"`
	Warning string `json:"warning,omitempty"`
}

// Sign checks a team policy, with its tests, and writes its signature beside it. It asks for the
// password only once the file has passed.
func Sign(path, keyPath string, askPassword func() (string, error)) (Signed, error) {
	data, err := textfile.Read(path, policies.MaxFileSize)
	if err != nil {
		return Signed{}, err
	}
	team, err := policies.ParseTeam(path, data)
	if err != nil {
		return Signed{}, err
	}
	done := Signed{File: path + signature.Extension, Serial: team.Serial, Hash: team.Hash}
	if done.Warning, err = checkSerial(done); err != nil {
		return Signed{}, err
	}
	key, err := signature.ReadPrivateKey(keyPath, askPassword)
	if err != nil {
		return Signed{}, err
	}
	done.KeyID = signature.ID(signature.Public(key))
	comment := fmt.Sprintf("gatehouse team policy serial:%d sha256:%s", team.Serial, team.Hash)
	text, err := signature.Sign(key, bytes.NewReader(data), signature.Naming(comment, path))
	if err == nil {
		err = atomicfile.Write(done.File, text)
	}
	if err == nil {
		err = os.Chmod(done.File, 0o644) // every user's Gatehouse reads it
	}
	return done, err
}

// checkSerial goes by the comment of the signature that is to be replaced.
func checkSerial(next Signed) (warning string, err error) {
	old, err := textfile.Read(next.File, signature.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	found := signedComment.FindSubmatch(old)
	if found == nil {
		return fmt.Sprintf("the old signature names no serial; make sure that %d is higher than the last one", next.Serial), nil
	}
	serial, _ := strconv.ParseInt(string(found[1]), 10, 64) // too large a one comes as the largest
	if next.Serial > serial || next.Serial == serial && next.Hash == string(found[2]) {
		return "", nil
	}
	return "", fmt.Errorf("%w: %s was made for serial %d; set a higher one, or delete that file if it was never handed out", ErrSerial, next.File, serial)
}

// MakeKeys writes a key pair as base.key and base.pub, and replaces neither.
func MakeKeys(base string, askPassword func() (string, error)) (private, public string, err error) {
	private, public = base+".key", base+".pub"
	for _, path := range []string{private, public} {
		if _, err := os.Lstat(path); err == nil {
			return "", "", fmt.Errorf("%s: %w; choose another name", path, fs.ErrExist)
		}
	}
	password, err := askPassword()
	if err != nil {
		return "", "", err
	}
	publicText, privateText, err := signature.Generate(password)
	if err == nil {
		err = create(private, privateText, 0o600)
	}
	if err == nil {
		err = create(public, publicText, 0o644)
	}
	return private, public, err
}

func create(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
