package chrome

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// prepare hands Chrome its ends of the pipe, whose handles it is told by number.
func prepare(command *exec.Cmd, commands, replies *os.File) {
	handles := []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())}
	command.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	command.Args = append(command.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
}

// kill ends the main process, whose children end with it.
func kill(process *os.Process) { _ = process.Kill() }
