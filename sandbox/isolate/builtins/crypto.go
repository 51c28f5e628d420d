package builtins

import (
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // scripts check the digests that services publish
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/dop251/goja"
)

const maxRandomBytes = 65536

func cryptoHost(vm *goja.Runtime) host {
	return host{
		"fillRandom": func(view goja.Value) {
			data := mustBytes(vm, view)
			if len(data) > maxRandomBytes {
				panic(namedError(vm, "QuotaExceededError", "getRandomValues fills at most %d bytes at a time", maxRandomBytes))
			}
			_, _ = rand.Read(data) // it never fails
		},
		"digest": func(name string, data goja.Value) goja.ArrayBuffer {
			hashes := map[string]func() hash.Hash{"SHA-1": sha1.New, "SHA-256": sha256.New, "SHA-384": sha512.New384, "SHA-512": sha512.New}
			start, ok := hashes[strings.ToUpper(name)]
			if !ok {
				panic(namedError(vm, "NotSupportedError", "Unrecognized algorithm name %.40q; use SHA-1, SHA-256, SHA-384 or SHA-512", name))
			}
			sum := start()
			_, _ = sum.Write(mustBytes(vm, data)) // it never fails
			return vm.NewArrayBuffer(sum.Sum(nil))
		},
	}
}
