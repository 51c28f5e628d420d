package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/zalando/go-keyring"
)

// keychainTimeout leaves a person time to type a password into the OS's prompt.
const keychainTimeout = 30 * time.Second

// keychain keeps secrets in the OS's store. Its calls cannot be cancelled and
// may each raise an unlock prompt, so only one runs at a time.
type keychain struct {
	dir     string
	parts   parts
	present func() error
	timeout time.Duration
	turn    chan struct{}
	stuck   atomic.Bool // the running call is past its time
}

func newKeychain(config Config) *keychain {
	service := "gatehouse"
	if config.HomeID != "" {
		service += "-" + config.HomeID
	}
	size := 64 << 10
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		size = 2000 // they refuse items past 2,560 and about 3,000 bytes
	}
	return &keychain{
		dir: config.Dir, parts: parts{osItems(service), size}, present: findKeychain,
		timeout: keychainTimeout, turn: make(chan struct{}, 1),
	}
}

func (k *keychain) describe() string {
	switch runtime.GOOS {
	case "darwin":
		return "the macOS keychain"
	case "windows":
		return "the Windows Credential Manager"
	}
	return "the OS keychain (Secret Service)"
}

func (k *keychain) get(ctx context.Context, name string) ([]byte, error) {
	return k.call(ctx, func() ([]byte, error) { return k.parts.get(name) })
}

func (k *keychain) set(ctx context.Context, name string, value []byte) error {
	return k.update(ctx, func() error { return k.parts.set(name, value) })
}

func (k *keychain) remove(ctx context.Context, name string) error {
	return k.update(ctx, func() error { return k.parts.remove(name) })
}

func (k *keychain) update(ctx context.Context, change func() error) error {
	_, err := k.call(ctx, func() ([]byte, error) { return nil, exclusively(ctx, k.dir, change) })
	return err
}

func (k *keychain) call(ctx context.Context, work func() ([]byte, error)) ([]byte, error) {
	late := fmt.Errorf("%w: unlock it (look for its password prompt), then try again", ErrLocked)
	if k.stuck.Load() {
		return nil, late
	}
	ctx, cancel := context.WithTimeoutCause(ctx, k.timeout, late)
	defer cancel()
	select {
	case k.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	var value []byte
	done := make(chan error, 1)
	go func() {
		err := k.present()
		if err == nil {
			value, err = work()
		}
		done <- err
		k.stuck.Store(false)
		<-k.turn
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		k.stuck.Store(errors.Is(context.Cause(ctx), ErrLocked))
		if len(done) > 0 { // it finished meanwhile, and may have cleared the mark before it was set
			k.stuck.Store(false)
		}
		return nil, context.Cause(ctx)
	}
}

// osItems are the OS keychain's items under one service name.
type osItems string

func (s osItems) get(name string) (string, error) {
	text, err := keyring.Get(string(s), name)
	return text, explainKeychain(err)
}

// set reads the item back, as remove does: a Secret Service may ask the person to confirm either, and go-keyring
// takes a prompt that was dismissed for success.
func (s osItems) set(name, text string) error {
	if err := keyring.Set(string(s), name, text); err != nil {
		return explainKeychain(err)
	}
	stored, err := s.get(name)
	if errors.Is(err, ErrNotFound) || err == nil && stored != text {
		return errDeclined
	}
	return err
}

func (s osItems) remove(name string) error {
	if err := keyring.Delete(string(s), name); err != nil {
		return explainKeychain(err)
	}
	_, err := s.get(name)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return cmp.Or(err, errDeclined)
}

var errDeclined = fmt.Errorf("%w (it did not make the change): try again, and allow the change if it asks", ErrLocked)

func explainKeychain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return ErrNotFound
	case errors.Is(err, keyring.ErrUnsupportedPlatform), isUnserved(err):
		return noKeychain("no Secret Service is running")
	}
	return fmt.Errorf("%w (%w): unlock it and try again, or set %s=PATH to use a key file instead", ErrLocked, err, KeyFileVariable)
}

func noKeychain(reason string) error {
	return fmt.Errorf("%w (%s): run one, such as GNOME Keyring or KWallet, "+
		"or set %s=PATH to keep secrets encrypted with that key file, which is made if missing", ErrNoKeychain, reason, KeyFileVariable)
}
