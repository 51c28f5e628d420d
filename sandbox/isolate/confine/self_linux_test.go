package confine

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "confined":
		if _, err := Self(); err != nil {
			panic(err)
		}
		fallthrough
	case "free":
		_, open := os.Open(os.Args[0])
		_, stat := os.Stat(os.Args[0])
		_, socket := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		_, start := syscall.ForkExec(os.Args[0], []string{"probe", "exit"}, nil)
		fmt.Print(open == nil, stat == nil, socket == nil, start == nil)
	case "exit":
	default:
		os.Exit(m.Run())
	}
}

func TestSelfDeniesFilesSocketsAndPrograms(t *testing.T) {
	for mode, want := range map[string]string{"free": "true true true true", "confined": "false false false false"} {
		if got, err := exec.Command(os.Args[0], mode).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%s: open, stat, socket and exec gave %q (%v), want %q", mode, got, err, want)
		}
	}
}
