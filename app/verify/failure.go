package verify

import (
	"errors"
	"fmt"

	"gatehouse/internal/signature"
)

// Cause is why a file did not pass, as --json names it.
type Cause string

// The causes.
const (
	Changed      Cause = "changed"
	OtherKey     Cause = "other_key"
	BadSignature Cause = "bad_signature"
	BadList      Cause = "bad_list"
	Unsigned     Cause = "unsigned"
	NotListed    Cause = "not_listed"
	Renamed      Cause = "renamed"
)

const downloadAgain = "Do not use it. Download the file and its signed checksums again; if this still fails, tell the release's makers."

// Failure says why a file must not be trusted, and what to do next.
type Failure struct {
	Cause   Cause
	Message string
}

func (f *Failure) Error() string { return f.Message }

func fail(cause Cause, format string, args ...any) error {
	return &Failure{cause, fmt.Sprintf(format, args...)}
}

// explain adds the next step to a refusal of the signature beside path.
func explain(path string, err error) error {
	switch {
	case errors.Is(err, signature.ErrChanged):
		return fail(Changed, "%s, or its signature, was changed after signing. %s", path, downloadAgain)
	case errors.Is(err, signature.ErrOtherKey):
		return fail(OtherKey, "%s is %v. Check the key with your team, not with the download's site. If the key is right, do not use the file.", path, err)
	case errors.Is(err, signature.ErrDamaged):
		return fail(BadSignature, "%s%s: %v. Download it again.", path, signature.Extension, err)
	case errors.Is(err, signature.ErrLegacy):
		return fail(BadSignature, "%s%s: %v.", path, signature.Extension, err)
	}
	return err
}
