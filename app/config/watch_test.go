package config

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"gatehouse/internal/atomicfile"
)

func TestEditsAreSeenWithNoRefresh(t *testing.T) {
	noWatcher := func() (*fsnotify.Watcher, error) { return nil, errors.New("too many open files") }
	for name, c := range map[string]struct {
		newWatcher func() (*fsnotify.Watcher, error)
		linked     bool
	}{"watched": {fsnotify.NewWatcher, false}, "linked": {fsnotify.NewWatcher, true}, "polled": {noWatcher, false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			path := h.Policy("p")
			if c.linked {
				path = filepath.Join(t.TempDir(), "elsewhere")
				if err := os.Symlink(path, h.Policy("p")); err != nil {
					t.Skip("cannot make a link:", err)
				}
			}
			write(t, path, allowing())
			store, err := open(h, Options{}, c.newWatcher)
			must(t, err)
			defer store.Close()
			w, err := store.Workspace("p")
			must(t, err)
			arrives := func(hosts string) {
				eventually(t, "the edit to "+hosts, func() bool { return allowed(w.Rules()) == hosts })
			}
			must(t, atomicfile.Write(path, []byte(allowing("a"))))
			arrives("a")
			must(t, atomicfile.Write(path, []byte(allowing("b"))))
			write(t, path, allowing("c"))
			arrives("c")
		})
	}
}

// Polling cannot see this edit, so only a notice from the system brings it in.
func TestAnEditThatKeepsSizeAndTimeIsNoticed(t *testing.T) {
	h := newHome(t)
	long := time.Now().Add(-time.Hour)
	save := func(host string) {
		write(t, h.Policy("p"), allowing(host))
		must(t, os.Chtimes(h.Policy("p"), long, long))
	}
	save("a")
	probe, err := fsnotify.NewWatcher()
	if err != nil {
		t.Skip("this system gives no notices:", err)
	}
	store, err := open(h, Options{}, func() (*fsnotify.Watcher, error) { return probe, nil })
	must(t, err)
	defer store.Close()
	w, err := store.Workspace("p")
	must(t, err)
	eventually(t, "both folders are watched", func() bool { return len(probe.WatchList()) == 2 })
	save("b")
	eventually(t, "the edit", func() bool { return allowed(w.Rules()) == "b" })
}

func BenchmarkRefresh(b *testing.B) {
	h := newHome(b)
	write(b, h.Policy("p"), shopPolicy)
	write(b, h.Service("shop"), shopService)
	long := time.Now().Add(-time.Hour)
	for _, path := range []string{h.Policy("p"), h.Service("shop"), h.Services()} {
		must(b, os.Chtimes(path, long, long))
	}
	store, err := Open(h, Options{})
	must(b, err)
	defer store.Close()
	w, err := store.Workspace("p")
	must(b, err)
	for b.Loop() {
		w.Refresh()
	}
}
