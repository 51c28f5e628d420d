//go:build darwin || windows

package vault

// findKeychain has nothing to look for: the keychain is part of the OS.
func findKeychain() error { return nil }

func isUnserved(error) bool { return false }
