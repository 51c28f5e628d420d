package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

const (
	authenticodeKeyVariable       = "DIST_AUTHENTICODE_KEY"
	authenticodePasswordVariable  = "DIST_AUTHENTICODE_PASSWORD_FILE"
	authenticodeTimestampVariable = "DIST_AUTHENTICODE_TIMESTAMP_URL"
)

func signsAuthenticode() bool { return os.Getenv(authenticodeKeyVariable) != "" }

// authenticodeKey returns the arguments that give osslsigncode the key.
func authenticodeKey() ([]string, error) {
	key, err := keyFile(authenticodeKeyVariable)
	if err != nil {
		return nil, err
	}
	password, err := keyFile(authenticodePasswordVariable)
	if err != nil {
		return nil, fmt.Errorf("%s must be the path of a file that holds the password, but there is no such file", authenticodePasswordVariable)
	}
	if password == "" {
		return []string{"-pkcs12", key}, nil
	}
	return []string{"-pkcs12", key, "-readpass", password}, nil
}

// checkAuthenticode tries the key on an empty file.
func (r *release) checkAuthenticode() error {
	if !signsAuthenticode() {
		return nil
	}
	if _, err := output(r.command("sh", "scripts/need.sh", "authenticode")); err != nil {
		return err
	}
	trial := filepath.Join(r.work, "trial.cab")
	if err := os.WriteFile(trial, []byte(emptyCabinet), 0o644); err != nil {
		return err
	}
	_, err := r.signCopy(trial)
	return err
}

// emptyCabinet is a cabinet's header, padded to a size that osslsigncode accepts.
const emptyCabinet = "MSCF\x00\x00\x00\x00\x30\x00\x00\x00\x00\x00\x00\x00\x24\x00\x00\x00\x00\x00\x00\x00\x03\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"............"

// authenticode returns a signed copy of a program or an installer or, with no key, the file itself.
func (r *release) authenticode(path string) (string, error) {
	if !signsAuthenticode() {
		return path, nil
	}
	if address := os.Getenv(authenticodeTimestampVariable); address != "" {
		return r.signCopy(path, "-ts", address)
	}
	return r.signCopy(path, "-time", strconv.FormatInt(r.time.Unix(), 10))
}

func (r *release) signCopy(path string, options ...string) (string, error) {
	key, err := authenticodeKey()
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(r.work, "signed-")
	if err != nil {
		return "", err
	}
	signed := filepath.Join(folder, filepath.Base(path))
	sign := r.command("osslsigncode", "sign", "-h", "sha256", "-n", "Gatehouse", "-in", path, "-out", signed)
	sign.Args = append(append(sign.Args, key...), options...)
	if filepath.Ext(path) == ".msi" {
		sign.Args = append(sign.Args, "-add-msi-dse") // covers the streams' names too
	}
	if _, err := output(sign); err != nil {
		return "", fmt.Errorf("cannot sign with the PKCS#12 file that %s names and the password in the file that %s names: %w",
			authenticodeKeyVariable, authenticodePasswordVariable, err)
	}
	return signed, nil
}
