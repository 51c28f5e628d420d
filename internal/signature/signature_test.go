package signature

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const message = "a release\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.WriteFile(name, []byte(text), 0o600))
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

// ours writes our.pub, our.key and the file m into a new working folder.
func ours(t *testing.T, password string) {
	t.Helper()
	t.Chdir(t.TempDir())
	public, private, err := Generate(password)
	must(t, err)
	write(t, "our.pub", string(public))
	write(t, "our.key", string(private))
	write(t, "m", message)
}

func signWith(t *testing.T, keyFile string) string {
	t.Helper()
	key, err := ReadPrivateKey(keyFile, nil)
	must(t, err)
	made, err := Sign(key, strings.NewReader(message), "été 1")
	must(t, err)
	return string(made)
}

func check(t *testing.T, keyText, text, signature string) error {
	t.Helper()
	key, err := ReadPublicKey(keyText)
	must(t, err)
	return Verify(key, strings.NewReader(text), []byte(signature))
}

func program(t *testing.T, input string, args ...string) error {
	t.Helper()
	if _, err := exec.LookPath("minisign"); err != nil {
		if os.Getenv("GATEHOUSE_TEST_ALL") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	command := exec.CommandContext(t.Context(), "minisign", args...)
	command.Stdin = strings.NewReader(input)
	out, err := command.CombinedOutput()
	t.Logf("minisign %v: %s", args, out)
	return err
}

func TestAgreesWithMinisign(t *testing.T) {
	ours(t, "")
	must(t, program(t, "", "-G", "-W", "-p", "their.pub", "-s", "their.key"))
	for pair, other := range map[string]string{"our": "their", "their": "our"} {
		must(t, program(t, "", "-S", "-m", "m", "-s", pair+".key", "-t", "été 1"))
		for _, good := range []string{read(t, "m.minisig"), signWith(t, pair+".key")} {
			for _, c := range []struct {
				key, text, signature string
				want                 error
			}{
				{pair, message, good, nil},
				{pair, message, strings.ReplaceAll(good, "\n", "\r\n"), nil},
				{pair, message + ".", good, ErrChanged},
				{pair, message, strings.Replace(good, "été 1", "été 2", 1), ErrChanged},
				{pair, message, good[:len(good)-9], ErrDamaged},
				{other, message, good, ErrOtherKey},
			} {
				if err := check(t, c.key+".pub", c.text, c.signature); !errors.Is(err, c.want) {
					t.Errorf("got %v, want %v", err, c.want)
				}
				write(t, "x", c.text)
				write(t, "x.minisig", c.signature)
				if err := program(t, "", "-V", "-m", "x", "-p", c.key+".pub"); (err == nil) != (c.want == nil) {
					t.Errorf("minisign says %v, and we %v", err, c.want)
				}
			}
		}
	}
	must(t, program(t, "", "-S", "-l", "-m", "m", "-s", "our.key"))
	if err := check(t, "our.pub", message, read(t, "m.minisig")); !errors.Is(err, ErrLegacy) {
		t.Errorf("a legacy signature: %v", err)
	}
}

func TestEncryptedKeysAgreeWithMinisign(t *testing.T) {
	if os.Getenv("GATEHOUSE_TEST_SLOW") == "" {
		t.Skip("each use of a password takes 1 GiB and some seconds; set GATEHOUSE_TEST_SLOW=1")
	}
	ours(t, "secret")
	must(t, program(t, "secret\n", "-S", "-m", "m", "-s", "our.key"))
	must(t, check(t, "our.pub", message, read(t, "m.minisig")))

	must(t, program(t, "secret\nsecret\n", "-G", "-p", "their.pub", "-s", "their.key"))
	key, err := ReadPrivateKey("their.key", func() (string, error) { return "secret", nil })
	must(t, err)
	if !strings.Contains(read(t, "their.pub"), Public(key).String()) {
		t.Error("another key was read")
	}
	if _, err := ReadPrivateKey("their.key", func() (string, error) { return "wrong", nil }); !errors.Is(err, ErrPassword) {
		t.Errorf("a wrong password: %v", err)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	ours(t, "")
	for _, save := range []func(string) string{
		func(s string) string { return "\uFEFF" + s },
		func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") + "\r\n" },
		strings.TrimSpace,
		func(s string) string {
			wide := []byte{0xFF, 0xFE}
			for _, r := range s {
				wide = append(wide, byte(r), 0)
			}
			return string(wide)
		},
	} {
		write(t, "saved.pub", save(read(t, "our.pub")))
		write(t, "saved.key", save(read(t, "our.key")))
		must(t, check(t, "saved.pub", message, save(signWith(t, "saved.key"))))
	}
}

func TestWrongKeysAreNamedAndNotRepeated(t *testing.T) {
	ours(t, "")
	public, private := keyLine([]byte(read(t, "our.pub"))), keyLine([]byte(read(t, "our.key")))
	must(t, check(t, " "+public+"\n", message, signWith(t, "our.key")))
	for given, want := range map[string]string{
		"our.key": "private key", private: "private key", private[:150]: "cut short", public[:50]: "cut short",
		"m": "not a minisign public key", "none.pub": "does not exist",
	} {
		if _, err := ReadPublicKey(given); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), private[80:120]) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := ReadPrivateKey("our.pub", nil); !errors.Is(err, ErrNotPrivateKey) {
		t.Errorf("a public key for a private one: %v", err)
	}
	line := keyLine([]byte(read(t, "our.key")))
	for _, pasted := range []string{read(t, "our.key"), line} {
		if _, err := ReadPrivateKey(pasted, nil); err == nil || strings.Contains(err.Error(), line[:20]) {
			t.Errorf("a private key in the place of its path: %v", err)
		}
	}
}

func TestMinisignsOwnCommentNamesTheFile(t *testing.T) {
	ours(t, "")
	write(t, "a b.deb", message)
	must(t, program(t, "", "-S", "-s", "our.key", "-m", "./a b.deb"))
	key, err := ReadPublicKey("our.pub")
	must(t, err)
	comment, err := VerifiedComment(key, strings.NewReader(message), []byte(read(t, "a b.deb.minisig")))
	if err != nil || NamedFile(comment) != "a b.deb" {
		t.Errorf("%q names %q (%v)", comment, NamedFile(comment), err)
	}
}

func TestACommentIsOneLine(t *testing.T) {
	if _, err := Sign(PrivateKey{}, strings.NewReader(message), "a\nb"); err == nil {
		t.Error("it was signed")
	}
}
