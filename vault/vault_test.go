package vault

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"gatehouse/internal/keyringtest"
)

const key = "sk-live/9f8e7d6c+5b4a=3210"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v, want an error with %q and no secret", err, word)
		}
	}
}

func withKeyFile(t *testing.T) Config {
	dir := t.TempDir()
	return Config{Dir: filepath.Join(dir, "secrets"), KeyFile: filepath.Join(dir, "keys", "key.txt")}
}

func wantValue(t *testing.T, v *Vault, name, want string) {
	t.Helper()
	if got, err := v.Get(t.Context(), name); err != nil || string(got) != want {
		t.Errorf("got %.40q, %v; want %.40q", got, err, want)
	}
}

// roundTrip ends with the key stored under the name "a/b".
func roundTrip(t *testing.T, config, other Config) {
	v, ctx := Open(config), t.Context()
	for _, value := range []string{key, strings.Repeat("big\x00\xff", 40_000), "", key} {
		must(t, v.Set(ctx, "a/b", []byte(value)))
		wantValue(t, Open(config), "a/b", value)
	}
	wantError(t, v.Set(ctx, "a/b", make([]byte, maxValue+1)), "256 KiB")
	if _, err := Open(other).Get(ctx, "a/b"); !errors.Is(err, ErrNotFound) {
		t.Errorf("another home: %v", err)
	}
	must(t, v.Set(ctx, "gone", []byte(key)))
	must(t, v.Delete(ctx, "gone"))
	if _, err := v.Get(ctx, "gone"); !errors.Is(err, ErrNotFound) || !errors.Is(v.Delete(ctx, "gone"), ErrNotFound) {
		t.Errorf("after Delete: %v", err)
	}
	wantValue(t, v, "a/b", key)
}

func wantNoPlainText(t *testing.T, dir string) {
	var m masker
	m.learn(map[string]string{"key": key})
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); !bytes.Equal(m.mask(data), data) {
				t.Errorf("%s holds the secret", path)
			}
		}
		return err
	}))
}

func TestRealKeychain(t *testing.T) {
	keyring := keyringtest.Start(t)
	keyring.Use(t)
	config := Config{HomeID: "one", Dir: t.TempDir()}
	roundTrip(t, config, Config{HomeID: "two", Dir: t.TempDir()})
	wantNoPlainText(t, config.Dir)
	wantNoPlainText(t, keyring.Dir)

	keyringtest.UseNone(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
	t.Setenv("XDG_RUNTIME_DIR", keyring.Dir)
	wantValue(t, Open(config), "a/b", key)

	keyring.Lock(t)
	_, err := Open(config).Get(t.Context(), "a/b")
	wantError(t, err, "locked", "unlock it")
	_, _, _, err = NewAccounts(Open(config)).Credential(t.Context(), shop())
	wantError(t, err, "not_connected: ", "unlock it", "gatehouse connect shop")
}

func TestWithNeitherStoringNamesBothWays(t *testing.T) {
	keyringtest.UseNone(t)
	dir := filepath.Join(t.TempDir(), "secrets")
	wantError(t, Open(Config{Dir: dir}).Set(t.Context(), "a", []byte(key)), "GNOME Keyring", KeyFileVariable)
	if _, err := os.Stat(dir); err == nil {
		t.Error("something was written")
	}
	config := withKeyFile(t)
	must(t, Open(config).Set(t.Context(), "a", []byte(key)))
	_, err := Open(Config{Dir: config.Dir}).Get(t.Context(), "a")
	wantError(t, err, KeyFileVariable+" is not set")
}

func TestKeyFile(t *testing.T) {
	config, ctx := withKeyFile(t), t.Context()
	roundTrip(t, config, withKeyFile(t))
	wantNoPlainText(t, filepath.Dir(config.Dir))
	if info, err := os.Stat(config.KeyFile); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
	v := Open(config)
	text, err := os.ReadFile(config.KeyFile)
	must(t, err)

	must(t, os.Remove(config.KeyFile))
	wantError(t, v.Set(ctx, "new", nil), "is missing", "restore it")
	_, err = v.Get(ctx, "a/b")
	wantError(t, err, "is missing")
	if _, err := os.Stat(config.KeyFile); err == nil {
		t.Error("a new key was made over the lost one")
	}

	other := withKeyFile(t)
	must(t, Open(other).Set(ctx, "x", nil))
	wantError(t, Open(Config{Dir: config.Dir, KeyFile: other.KeyFile}).Set(ctx, "a/b", nil), "another key")
	must(t, os.WriteFile(config.KeyFile, []byte(key), 0o600))
	wantError(t, v.Set(ctx, "a/b", nil), "not an age key")

	must(t, os.WriteFile(config.KeyFile, []byte(inUTF16LE("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n"))), 0o600))
	wantValue(t, v, "a/b", key)

	must(t, os.Rename(secretPath(config.Dir, "a/b"), secretPath(config.Dir, "c")))
	_, err = v.Get(ctx, "c")
	wantError(t, err, "renamed")
}

// fakeItems refuses large items as Windows does, and every change once its budget is spent.
type fakeItems struct {
	texts  map[string]string
	budget int
}

func (f *fakeItems) get(name string) (string, error) {
	if text, ok := f.texts[name]; ok {
		return text, nil
	}
	return "", ErrNotFound
}

func (f *fakeItems) set(name, text string) error {
	if f.budget--; f.budget < 0 || len(text) > 2560 {
		return errors.New("refused")
	}
	f.texts[name] = text
	return nil
}

func (f *fakeItems) remove(name string) error {
	if f.budget--; f.budget < 0 {
		return errors.New("refused")
	}
	delete(f.texts, name)
	return nil
}

func TestAnInterruptedUpdateKeepsTheOldValue(t *testing.T) {
	for _, sizes := range [][2]int{{10, 6000}, {6000, 10}, {6000, 9000}, {9000, 4000}} {
		for budget := range 14 {
			items := &fakeItems{map[string]string{}, 99}
			p := parts{items, 2000}
			want, next := bytes.Repeat([]byte("o"), sizes[0]), bytes.Repeat([]byte("n"), sizes[1])
			must(t, p.set("a", want))
			if items.budget = budget; p.set("a", next) == nil {
				want = next
			}
			if got, err := p.get("a"); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%v, stopped after %d changes: %.10q, %v", sizes, budget, got, err)
			}
			items.budget = 99
			if must(t, p.remove("a")); len(items.texts) > 0 {
				t.Errorf("%v, stopped after %d changes: left %v", sizes, budget, maps.Keys(items.texts))
			}
		}
	}
}

func TestAPromptThatNoOneAnswersDoesNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var prompts atomic.Int32
		answered := make(chan struct{})
		k := newKeychain(Config{})
		k.parts.items = &fakeItems{texts: map[string]string{"a": wholePrefix + "b2s="}}
		k.present = func() error { prompts.Add(1); <-answered; return nil }
		v := &Vault{backend: k}
		for range 5 {
			go func() {
				_, err := v.Get(t.Context(), "a")
				wantError(t, err, "unlock it")
			}()
		}
		for range 5 {
			_, err := v.Get(t.Context(), "a")
			wantError(t, err, "unlock it")
		}
		synctest.Wait()
		if prompts.Load() != 1 {
			t.Errorf("%d prompts", prompts.Load())
		}
		close(answered)
		synctest.Wait()
		wantValue(t, v, "a", "ok")
	})
}
