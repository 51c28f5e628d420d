package ask

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"gatehouse/sandbox/guard"
)

func TestTypingIsHiddenOnlyWhileACodeIsAskedFor(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip(err)
	}
	defer pty.Close()
	p := &prompter{Terminal: Terminal{In: pty}}
	for _, q := range []*guard.Question{{}, {Human: &guard.Human{Need: guard.NeedCode}}, nil} {
		p.shown = q
		p.hideTyping(p.wantsCode())
		state, err := unix.IoctlGetTermios(int(pty.Fd()), getTermios)
		if err != nil || (state.Lflag&unix.ECHO == 0) != (q != nil && q.Human != nil) {
			t.Errorf("with %+v on screen, the terminal is %+v (%v)", q, state, err)
		}
	}
}
