package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"

	"gatehouse/app/home"
)

// pipe returns the name of the home's pipe, and the user who owns it.
func pipe(h home.Home) (string, *windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", nil, err
	}
	return fmt.Sprintf(`\\.\pipe\gatehouse-%s-%s`, user.User.Sid, h.ID), user.User.Sid, nil
}

func listen(h home.Home) (net.Listener, error) {
	name, user, err := pipe(h)
	if err != nil {
		return nil, err
	}
	return winio.ListenPipe(name, &winio.PipeConfig{
		SecurityDescriptor: fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", user),
		InputBufferSize:    64 << 10,
		OutputBufferSize:   64 << 10,
	})
}

func dial(ctx context.Context, h home.Home) (net.Conn, error) {
	name, user, err := pipe(h)
	if err != nil {
		return nil, err
	}
	conn, err := winio.DialPipeContext(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoCore
	}
	if err != nil {
		return nil, err
	}
	// Any user can make a pipe of any name, so its owner is checked.
	if err := checkOwner(conn, user); err != nil {
		return nil, errors.Join(fmt.Errorf("the pipe %s is not your Gatehouse's: %w", name, err), conn.Close())
	}
	return conn, nil
}

func checkOwner(conn net.Conn, user *windows.SID) error {
	file, ok := conn.(interface{ Fd() uintptr })
	if !ok {
		return errors.New("it has no handle")
	}
	descriptor, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := descriptor.Owner()
	if err == nil && !owner.Equals(user) {
		err = errors.New("another user owns it")
	}
	return err
}

// endSignal is the only one that Windows has. The next core closes the tasks that it cuts short.
var endSignal = os.Kill

// peerProcess returns the process that serves the pipe, whose owner dial has checked.
func peerProcess(conn net.Conn) (int, error) {
	file, ok := conn.(interface{ Fd() uintptr })
	if !ok {
		return 0, errors.New("its pipe has no handle")
	}
	var pid uint32
	err := windows.GetNamedPipeServerProcessId(windows.Handle(file.Fd()), &pid)
	return int(pid), err
}
