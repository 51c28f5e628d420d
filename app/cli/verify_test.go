package cli_test

import (
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"gatehouse/internal/signature"
)

// minisigned signs a file with a new key pair: `minisigned FILE KEY` writes FILE.minisig, KEY.pub and KEY.key.
func minisigned(ts *testscript.TestScript, _ bool, args []string) {
	public, private, err := signature.Generate("")
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]+".pub"), public, 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]+".key"), private, 0o600))
	key, err := signature.ReadPrivateKey(ts.MkAbs(args[1]+".key"), nil)
	ts.Check(err)
	text, err := signature.Sign(key, strings.NewReader(ts.ReadFile(args[0])), "release 1.0 \x1b[2J")
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+signature.Extension), text, 0o600))
}
