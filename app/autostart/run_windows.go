package autostart

import (
	"errors"

	"golang.org/x/sys/windows/registry"
)

const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedKey is where Task Manager turns an entry off, by an odd first byte.
	approvedKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
)

// On reports whether the system will start the entry.
func (e Entry) On() bool {
	var approval []byte
	_ = withKey(approvedKey, func(key registry.Key) (err error) { // most entries have none
		approval, _, err = key.GetBinaryValue(e.name)
		return err
	})
	return (len(approval) == 0 || approval[0]%2 == 0) && withKey(runKey, func(key registry.Key) error {
		_, _, err := key.GetStringValue(e.name)
		return err
	}) == nil
}

func (e Entry) add() error {
	command, err := e.runCommand()
	if err != nil {
		return err
	}
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	return errors.Join(key.SetStringValue(e.name, command), key.Close(), e.removeFrom(approvedKey))
}

func (e Entry) remove() error { return e.removeFrom(runKey) }

func (e Entry) removeFrom(path string) error {
	if err := withKey(path, func(key registry.Key) error { return key.DeleteValue(e.name) }); !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	return nil
}

func withKey(path string, use func(registry.Key) error) error {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	return errors.Join(use(key), key.Close())
}
