package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gatehouse/internal/keyringtest"
)

// onSmallDisk moves the home to a disk of its own, which has room for a browser's profile.
func (w *world) onSmallDisk() {
	if err := syscall.Mount("tmpfs", w.home, "tmpfs", 0, "size=64m,mode=700"); err != nil {
		w.t.Skipf("a small disk cannot be mounted here: %v", err)
	}
	w.t.Cleanup(func() { _ = syscall.Unmount(w.home, syscall.MNT_DETACH) })
}

func (w *world) fillDisk() {
	if err := os.WriteFile(filepath.Join(w.home, "filler"), make([]byte, 64<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		w.t.Errorf("the disk did not fill: %v", err)
	}
}

func (w *world) freeDisk() { must(w.t, os.Remove(filepath.Join(w.home, "filler"))) }

func TestFaultsOfAFullDisk(t *testing.T) {
	t.Parallel()
	w := newShortWorld(t)
	w.onSmallDisk()
	full := &mishap{"disk", everyChore, always(func(r *ordeal) { r.fillDisk() }), func(r *ordeal) { r.freeDisk() }}
	newOrdeal(w, 3).endure(newTally(t), []round{
		{full, scriptChore, writeHeld, true},
		{full, fetchChore, tokenRotated, true},
	}, *faultKills/10, full)
}

func (w *world) withKeychain() *keyringtest.Keyring {
	keychain := keyringtest.Start(w.t)
	w.without("GATEHOUSE_KEY_FILE")
	w.env = append(w.env, keychain.Env...)
	return keychain
}

func TestFaultsOfALockedKeychain(t *testing.T) {
	t.Parallel()
	w := newShortWorld(t)
	keychain := w.withKeychain()
	lock := &mishap{"keychain", everyChore, always(func(r *ordeal) { keychain.Lock(r.t) }), func(r *ordeal) { keychain.Unlock(r.t) }}
	newOrdeal(w, 4).endure(newTally(t), []round{{lock, fetchChore, tokenRotated, true}}, *faultKills/10, lock)
}

// withAccount connects a rotator, whose moments go to reach.
func (w *world) withAccount(reach func(moment)) *rotator {
	provider := w.withRotator(func(at moment, step func()) {
		reach(at)
		step()
	})
	w.policy(shopPolicy(provider.api, ""))
	provider.connect()
	return provider
}

func TestFaultsSpendNoRefreshTokenWhileTheDiskIsFull(t *testing.T) {
	t.Parallel()
	w := newShortWorld(t)
	w.onSmallDisk()
	provider := w.withAccount(func(moment) {})
	provider.strict.Store(true)
	person, bot := w.serve(), w.agent()
	bot.readShop().ok(`"status":200`)
	w.fillDisk()
	eventually(t, "the token to run out", func() bool { return bot.readShop().failed })
	bot.session.Close()
	must(t, person.core.Process.Kill())
	_ = person.quit()

	w.freeDisk()
	w.agent().readShop().ok(`"status":200`)
}

// A provider's grace period may be as short as seconds, so the repeat cannot wait for an agent's next call.
func TestFaultsOfACutRefreshAreMendedUnasked(t *testing.T) {
	t.Parallel()
	w, rotated, cut := newShortWorld(t), make(chan bool), make(chan bool, 1)
	var over atomic.Bool
	provider := w.withAccount(func(at moment) {
		if at == tokenRotated && !over.Load() {
			select {
			case rotated <- true:
				select {
				case <-cut:
				case <-t.Context().Done():
				}
			case <-t.Context().Done():
			}
		}
	})
	letThrough := func() {
		receive(t, "the refresh to be made again", rotated)
		cut <- true
	}
	for _, killed := range []bool{false, true} {
		person, bot := w.serve(), w.agent()
		time.Sleep(time.Second) // the token's whole life
		finish := bot.start("fetch", args{"service": "shop", "url": "/v1/me"})
		receive(t, "a refresh", rotated)
		if killed {
			must(t, person.core.Process.Kill())
			_ = person.quit()
		}
		provider.CloseClientConnections()
		cut <- true
		finish()
		if bot.session.Close(); killed {
			person = w.serve()
		}
		letThrough()
		must(t, person.quit())
	}
	provider.strict.Store(true) // the grace period is over
	over.Store(true)
	provider.voided.Store(int32(provider.granted()))
	w.agent().readShop().ok(`"status":200`)
}
