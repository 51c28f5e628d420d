package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"gatehouse/app/home"
	"gatehouse/policies"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	shopPolicy  = "version = 1\n[services.shop]\n"
	brokenFile  = "version = 1\n[no_such_table]\n"
	shopService = "version = 1\norigins = ['https://shop.example']\nreads = ['GET /a']\nauth.headers.Authorization = '{key}'\n"
)

// allowing is a policy that allows GETs to HOST.example for each host.
func allowing(hosts ...string) string {
	text := "version = 1\n[network] # mine\nallow = [\n"
	for _, host := range hosts {
		text += "  'GET https://" + host + ".example',\n"
	}
	return text + "]\n"
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func newHome(t testing.TB) home.Home {
	t.Helper()
	h, err := home.At(t.TempDir())
	must(t, err)
	must(t, h.Create())
	return h
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func verdict(rules *policies.Rules, service, rawURL string) policies.Verdict {
	target, _ := policies.ParseURL(rawURL)
	return rules.Decide(policies.Request{Method: "GET", URL: target, Service: service}).Verdict
}

// allowed says which of the hosts a, b and c the rules allow.
func allowed(rules *policies.Rules) (hosts string) {
	for _, host := range []string{"a", "b", "c"} {
		if verdict(rules, "", "https://"+host+".example/") == policies.Allow {
			hosts += host
		}
	}
	return hosts
}

func TestTheDefaultPolicyIsWrittenOnce(t *testing.T) {
	h, err := home.At(filepath.Join(t.TempDir(), "new"))
	must(t, err)
	for _, step := range []struct {
		name, want string
		do         func() error
	}{
		{"first start", "abc", func() error { return nil }},
		{"emptied", "", func() error { return os.Truncate(h.Policy("default"), 0) }},
		{"deleted", "", func() error { return os.Remove(h.Policy("default")) }},
	} {
		must(t, step.do())
		must(t, WriteDefault(h))
		rules, err := LoadRules(h, "default")
		must(t, err)
		if got := allowed(rules); got != step.want {
			t.Errorf("%s: allows %q, want %q", step.name, got, step.want)
		}
	}
}

func TestAHomeInUseGetsNoDefaultPolicy(t *testing.T) {
	for _, file := range []string{"gatehouse.db", "policies/work.toml"} {
		h := newHome(t)
		write(t, filepath.Join(h.Config, file), "")
		must(t, WriteDefault(h))
		if exists(h.Policy("default")) {
			t.Errorf("a home with %s got the default policy", file)
		}
	}
}

func TestLoadServices(t *testing.T) {
	h := newHome(t)
	for file, text := range map[string]string{
		"shop.TOML": shopService, "again.toml": "version = 1\nextends = 'shop'\n", "empty.toml": "# later\n",
		"bad.toml": brokenFile, "loop.toml": "version = 1\nextends = 'loop'\n", "a b.toml": shopService,
		".#shop.toml": "x", "shop.toml~": "x", ".shop.toml.swp": "x", "#shop.toml#": "x", "notes.txt": "x",
	} {
		write(t, filepath.Join(h.Services(), file), text)
	}
	services, err := LoadServices(h)
	maps.DeleteFunc(services, func(_ string, s *policies.Service) bool { return s.BuiltIn })
	if got := slices.Sorted(maps.Keys(services)); !slices.Equal(got, []string{"again", "shop"}) {
		t.Errorf("loaded %q", got)
	}
	for _, part := range []string{"bad.toml:", "loop.toml:2:", `"a b" cannot name a service`} {
		wantError(t, err, part)
	}
	if message := err.Error(); strings.Contains(message, "shop.toml") || strings.Contains(message, "empty") {
		t.Errorf("a file that should be passed over is in %q", message)
	}
}

func TestLoadRules(t *testing.T) {
	h := newHome(t)
	write(t, h.Service("shop"), brokenFile)
	write(t, h.Policy("shop"), shopPolicy)
	write(t, h.Policy("bad"), brokenFile)
	write(t, h.Policy("huge"), strings.Repeat("#", int(policies.MaxFileSize)+1))
	write(t, filepath.Join(h.Policies(), "web.Toml"), allowing("a"))
	for name, part := range map[string]string{"shop": h.Service("shop"), "bad": "bad.toml:2:", "huge": "too large", "../web": "cannot name"} {
		_, err := LoadRules(h, name)
		wantError(t, err, part)
	}
	rules, err := LoadRules(h, "web")
	if err != nil || allowed(rules) != "a" {
		t.Errorf("a policy that names no broken service: %v", err)
	}
	if got := Workspaces(h); !slices.Equal(got, []string{"bad", "huge", "shop", "web"}) {
		t.Errorf("workspaces are %q", got)
	}
}

func TestEditsTakeTurns(t *testing.T) {
	h := newHome(t)
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			if err := EditPolicy(h, "p", func(source []byte) ([]byte, error) {
				return policies.AddAllow(source, "", fmt.Sprintf("GET https://h%d.example", i))
			}); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	rules, err := LoadRules(h, "p")
	must(t, err)
	if got := rules.Policy.Network.Allow.Strings(); len(got) != 8 {
		t.Errorf("of 8 rules, %q arrived", got)
	}
}

func TestAnEditNeverOverwritesAPersonsSave(t *testing.T) {
	h := newHome(t)
	err := EditPolicy(h, "p", func([]byte) ([]byte, error) {
		write(t, h.Policy("p"), allowing("a"))
		return []byte(allowing("b")), nil
	})
	if got := read(h.Policy("p")).data; !errors.Is(err, errSavedMeanwhile) || !bytes.Equal(got, []byte(allowing("a"))) {
		t.Errorf("got %v, and the file is %q", err, got)
	}
}
