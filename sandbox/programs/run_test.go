package programs

import (
	"fmt"
	"strings"
	"testing"
)

// module is a program that begins with so many pages of 64 KiB, and whose one function is one instruction.
func module(export string, pages, instruction byte) []byte {
	return fmt.Appendf(nil, "\x00asm\x01\x00\x00\x00"+"\x01\x04\x01\x60\x00\x00"+"\x03\x02\x01\x00"+"\x05\x03\x01\x00%c"+
		"\x07\x0a\x01\x06%s\x00\x00"+"\x0a\x05\x01\x03\x00%c\x0b", pages, export, instruction)
}

func TestOddPrograms(t *testing.T) {
	const unreachable, nop = 0, 1
	var runner Runner
	for _, c := range []struct {
		program []byte
		want    string
	}{
		{module("_start", 16, nop), "<nil>"},
		{module("_start", 17, nop), "limit: the program needed more than 1MiB"},
		{module("_start", 1, unreachable), "invalid: the program crashed"},
		{module("answer", 1, nop), "invalid: the file is not a WASI (preview 1) program: it has no _start"},
		{module("_start", 0, nop), "<nil>"},
	} {
		call, input := Pack(c.program, []string{"odd"}, "")
		if _, _, err := runner.Run(t.Context(), call, input, 2<<20); !strings.HasPrefix(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestLoadRefusesWhatIsNoFile(t *testing.T) {
	for file, want := range map[string]string{"tool.wasm": "a full one", t.TempDir(): "not a regular file"} {
		if _, err := Load(file); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}
