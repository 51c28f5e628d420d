package files

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"gatehouse/internal/plain"
)

// keyHead is how much of a file's start is searched for a private key.
const keyHead = 32 << 10

var (
	// secretNames are the files and folders that hold credentials, in lower case.
	secretNames = []string{
		".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".password-store", ".terraform.d", ".vault-token", ".pki",
		".git", ".git-credentials", ".gitconfig", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".s3cfg", ".boto",
		".bash_history", ".zsh_history", "credentials", ".credentials", "credentials.json", ".credentials.json", "credentials.toml",
		"secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", "token.json", "kubeconfig", "wallet.dat", "keychains", "keyrings",
		".mozilla", ".thunderbird", "login data", "local state", "key3.db", "key4.db", "logins.json", "cookies.sqlite", "cookies.txt", "cookies.binarycookies",
		".dev.vars", ".mcp.json", "env.local",
	}
	secretStarts  = []string{".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "client_secret_", "client_secret.", "client_secrets.", ".gatehouse"}
	secretEndings = []string{
		".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".keychain", ".keychain-db", ".ovpn", ".tfstate", ".tfstate.backup",
		".tfvars", " passwords.csv",
	}
	// secretPairs are folders whose own name is too common to hide everywhere.
	secretPairs = []string{".config/gh", ".config/gcloud", ".config/rclone", ".config/op", ".config/sops", ".config/git"}
	// profileFiles show that a folder, whatever its name, is a browser's profile or a home of Gatehouse's.
	profileFiles = []string{"Local State", "Login Data", "key4.db", "cookies.sqlite", "gatehouse.db"}
	keyMarks     = []string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PRIVATE KEY ----", "AGE-SECRET-KEY-", "PUTTY-USER-KEY-FILE-", "AWS_SECRET_ACCESS_KEY"}

	// shortName is Windows' second name for a file, as ENV~1 is for .env.
	shortName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^.]{1,6}~\d+(\.[^.]{1,3})?$`) })
)

// folded returns a name as the most lenient file system compares it.
func folded(name string) string {
	return strings.ToLower(strings.ToUpper(strings.Map(func(r rune) rune {
		if !plain.Visible(r) {
			return -1
		}
		return r
	}, norm.NFKC.String(name))))
}

// secretPath reports whether any part of a path with / in it is named as secrets are.
func secretPath(name string) bool {
	var parent string
	for part := range strings.SplitSeq(folded(name), "/") {
		for _, copied := range []string{"~", ".bak", ".old", ".orig"} {
			part = strings.TrimSuffix(part, copied)
		}
		if slices.Contains(secretNames, part) || slices.Contains(secretPairs, parent+"/"+part) ||
			slices.ContainsFunc(secretStarts, func(start string) bool { return strings.HasPrefix(part, start) }) ||
			slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(part, ending) }) {
			return true
		}
		parent = part
	}
	return false
}

// holdsKey reports whether a file has a private key near its start. One that cannot be read may.
func holdsKey(file io.ReaderAt, size int64) bool {
	head, err := readAt(file, 0, min(size, keyHead))
	letters := head[:0]
	for _, b := range head {
		if 'a' <= b && b <= 'z' {
			b -= 'a' - 'A'
		}
		if b != 0 { // which is all that UTF-16 adds
			letters = append(letters, b)
		}
	}
	return err != nil || slices.ContainsFunc(keyMarks, func(mark string) bool { return bytes.Contains(letters, []byte(mark)) })
}

func isProfile(lstat func(string) (fs.FileInfo, error), dir string) bool {
	return slices.ContainsFunc(profileFiles, func(name string) bool {
		_, err := lstat(path.Join(dir, name))
		return err == nil
	})
}
