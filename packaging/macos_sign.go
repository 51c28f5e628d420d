package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	macIdentityVariable  = "DIST_MACOS_IDENTITY"
	notaryKeyVariable    = "DIST_NOTARY_KEY"
	notaryKeyIDVariable  = "DIST_NOTARY_KEY_ID"
	notaryIssuerVariable = "DIST_NOTARY_ISSUER"
)

func signsForMacOS() bool { return os.Getenv(macIdentityVariable) != "" }

// checkMacOS wants all or nothing, for macOS refuses an app that is signed but not notarized.
func (r *release) checkMacOS() error {
	all := []string{macIdentityVariable, notaryKeyVariable, notaryKeyIDVariable, notaryIssuerVariable}
	unset := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return os.Getenv(name) != "" })
	if len(unset) == len(all) {
		return nil
	}
	if len(unset) > 0 {
		return fmt.Errorf("signing for macOS also needs %s; see docs/packaging.md", strings.Join(unset, ", "))
	}
	if _, err := keyFile(notaryKeyVariable); err != nil {
		return err
	}
	known, err := output(r.command("security", "find-identity", "-v", "-p", "codesigning"))
	if err == nil && !strings.Contains(known, os.Getenv(macIdentityVariable)) {
		return fmt.Errorf("no keychain has the identity in %s. `security find-identity -v -p codesigning` lists them", macIdentityVariable)
	}
	return err
}

// codesign signs ad hoc without an identity: Apple's own processors run nothing less.
func codesign(args ...string) []string {
	if !signsForMacOS() {
		return append([]string{"codesign", "--force", "--sign", "-"}, args...)
	}
	return append([]string{"codesign", "--force", "--sign", os.Getenv(macIdentityVariable), "--timestamp"}, args...)
}

// signBundle gives one entitlement, and only to the command line, which is also the worker.
// There wazero makes memory executable by mprotect, without MAP_JIT, so allow-jit would not do.
func (r *release) signBundle(app string) error {
	entitlements := filepath.Join(r.root, "packaging", "macos", "cli.entitlements")
	return r.inTurn(
		codesign("--options", "runtime", "--identifier", bundleID+".cli", "--entitlements", entitlements, filepath.Join(app, "Contents", "MacOS", "gatehouse")),
		codesign("--options", "runtime", app),
		[]string{"codesign", "--verify", "--deep", "--strict", app},
	)
}

// notarize sends only the image, whose ticket covers all that is in it.
func (r *release) notarize(image string) error {
	if err := r.inTurn(codesign("--identifier", bundleID+".dmg", image)); err != nil {
		return err
	}
	fmt.Println("  waiting for Apple to notarize it")
	printed, err := output(r.command("xcrun", "notarytool", "submit", image,
		"--key", os.Getenv(notaryKeyVariable), "--key-id", os.Getenv(notaryKeyIDVariable), "--issuer", os.Getenv(notaryIssuerVariable),
		"--wait", "--timeout", "1h", "--output-format", "json"))
	if err != nil {
		return err
	}
	// notarytool may exit with 0 after a refusal.
	var answer struct{ Status string }
	if json.Unmarshal([]byte(printed), &answer) != nil || answer.Status != "Accepted" {
		return fmt.Errorf("the notary did not accept it: %s\n`xcrun notarytool log ID`, with the same key, says why", strings.TrimSpace(printed))
	}
	return r.inTurn(
		[]string{"xcrun", "stapler", "staple", image},
		[]string{"xcrun", "stapler", "validate", image},
		[]string{"spctl", "--assess", "--type", "open", "--context", "context:primary-signature", image},
	)
}
