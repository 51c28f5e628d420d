package signature

import (
	"strings"
	"testing"
)

func FuzzOnlyTheSignedCommentVerifies(f *testing.F) {
	public, private, err := Generate("")
	var signer PrivateKey
	if err != nil || signer.UnmarshalText([]byte(keyLine(private))) != nil {
		f.Fatal("no key could be made:", err)
	}
	made, err := Sign(signer, strings.NewReader(message), "release 1")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(0, 0, []byte{})
	f.Add(strings.Index(string(made), "release 1"), len("release 1"), []byte("release 2"))
	f.Add(0, len(made), public)
	f.Fuzz(func(t *testing.T, at, cut int, put []byte) {
		at = min(max(at, 0), len(made))
		changed := string(made[:at]) + string(put) + string(made[at+min(max(cut, 0), len(made)-at):])
		comment, err := VerifiedComment(Public(signer), strings.NewReader(message), []byte(changed))
		if err == nil && comment != "release 1" || err != nil && changed == string(made) {
			t.Fatalf("%q gives %q, %v", changed, comment, err)
		}
		if Verify(Public(signer), strings.NewReader(message+"!"), []byte(changed)) == nil {
			t.Fatalf("%q holds for another message", changed)
		}
	})
}

func FuzzParsePublicKey(f *testing.F) {
	public, private, err := Generate("")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(public)
	f.Add(private)
	f.Fuzz(func(t *testing.T, data []byte) {
		key, err := ParsePublicKey(data)
		if err != nil {
			return
		}
		if again, err := ParsePublicKey([]byte(key.String())); err != nil || !again.Equal(key) {
			t.Fatalf("%q does not survive being written: %v", data, err)
		}
	})
}
