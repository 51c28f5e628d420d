//go:build unix

package pgtest

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// standIn is who runs the server in place of root, as whom it will not run. It is nil for anybody else.
func standIn() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, badUser := strconv.Atoi(nobody.Uid)
	gid, badGroup := strconv.Atoi(nobody.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(badUser, badGroup)
}

func dropRoot(command *exec.Cmd) error {
	who, err := standIn()
	command.SysProcAttr = &syscall.SysProcAttr{Credential: who}
	return err
}

func handOver(path string) error {
	who, err := standIn()
	if who == nil || err != nil {
		return err
	}
	return os.Chown(path, int(who.Uid), int(who.Gid))
}
