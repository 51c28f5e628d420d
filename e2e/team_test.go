package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// lead signs policies, and is the admin of one world's machine.
type lead struct {
	*world
	folder string
}

// newLead gives a world its own link to the program, and so its own admin's folder: see build.
func newLead(t *testing.T) lead {
	w := newWorld(t)
	dir, err := os.MkdirTemp(binDir, "machine")
	must(t, err)
	link := filepath.Join(dir, filepath.Base(w.program))
	must(t, os.Link(w.program, link))
	w.program = link
	w.ok("policy", "keygen", "team", "--no-password")
	l := lead{w, filepath.Join(dir, "team")}
	must(t, os.Mkdir(l.folder, 0o755))
	return l
}

// sign leaves team.toml and its signature among the lead's own files.
func (l lead) sign(serial int, text string) {
	must(l.t, os.RemoveAll(filepath.Join(l.dir, "team.toml.minisig")))
	l.save(filepath.Join(l.dir, "team.toml"), fmt.Sprintf("version = 1\nname = \"Shop\"\nserial = %d\n%s\n", serial, text))
	l.ok("policy", "sign", "team.toml", "--key", "team.key")
}

func (l lead) save(path, text string) {
	draft := filepath.Join(filepath.Dir(path), ".draft")
	must(l.t, os.WriteFile(draft, []byte(text), 0o644))
	must(l.t, os.Rename(draft, path))
}

func (l lead) own(name string) string {
	data, err := os.ReadFile(filepath.Join(l.dir, name))
	must(l.t, err)
	return string(data)
}

func (l lead) install(names ...string) {
	for _, name := range names {
		l.save(filepath.Join(l.folder, name), l.own(name))
	}
}

func (l lead) publish(serial int, text string) {
	l.sign(serial, text)
	l.install("team.pub", "team.toml", "team.toml.minisig")
}

// allowAll writes a local policy that allows everything at a site.
func (l lead) allowAll(site *server) {
	l.policy(fmt.Sprintf("[network]\ninternal = [%q]\nallow = [\"* %s\"]", site.host(), site.URL))
}

func denying(site *server, path string) string {
	return fmt.Sprintf("[network]\ndeny = [\"* %s%s\"]\n", site.URL, path)
}

func postTo(site *server, path, body string) args {
	return args{"method": "POST", "url": site.URL + path, "body": body}
}

func TestATeamPolicyIsACeilingOverALocalAllowAll(t *testing.T) {
	t.Parallel()
	l, site := newLead(t), newServer(t)
	l.allowAll(site)
	person, bot := l.serve(), l.agent()
	bot.call("fetch", postTo(site, "/admin", "before the team")).ok()

	rules := denying(site, "/admin") + fmt.Sprintf("ask = [\"POST %s/pay\"]\n", site.URL)
	l.publish(1, rules)
	bot.call("fetch", postTo(site, "/admin", "denied")).fails("denied", "team")
	bot.call("fetch", postTo(site, "/other", "free")).ok()
	person.wantAsked(0)
	wantIn(t, l.ok("policy", "explain", "POST", site.URL+"/admin"), "deny", "team")
	wantIn(t, l.ok("policy", "explain", "POST", site.URL+"/other"), "allow")

	refused := bot.start("fetch", postTo(site, "/pay", "refused"))
	person.answer(person.next("request"), "deny", "")
	if got := refused(); !got.failed {
		t.Errorf("a refused call gave %s", got.text)
	}
	approved := bot.start("fetch", postTo(site, "/pay", "approved"))
	person.answer(person.next("request"), "allow", "")
	approved().ok()

	site.mux.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { reply(w, strings.Repeat("x", 2<<20)) })
	large := fmt.Sprintf("await (await fetch(%q)).text(); return 1", site.URL+"/large")
	bot.script(large).ok()
	l.publish(2, "[limits]\nresponse = \"1MiB\"")
	bot.script(large).fails("limit", "the team's (team.limits.response)")
	bot.call("fetch", args{"url": site.URL + "/large"}).fails("limit", "the team's (team.limits.response)")
	bot.script(fmt.Sprintf("return fetch(%q).catch(error => error.message)", site.URL+"/large")).ok("team.limits.response")
	bot.call("fetch", postTo(site, "/admin", "the team's leave")).ok()
	person.wantAsked(2)
	site.wantPosts(t, "before the team", "free", "approved", "the team's leave")

	l.agent().call("fetch", args{"url": site.URL}).ok()
	hash := l.rows("team")[0]["sha256"].(string)
	must(t, person.quit())
	wantIn(t, l.ok("log", "--json"), `"team_hash":"`+hash, `"team_serial":2`, `"state":"in_force"`)
}

func TestATeamPolicyThatCannotBeTrustedAllowsNothing(t *testing.T) {
	t.Parallel()
	l, site := newLead(t), newServer(t)
	l.allowAll(site)
	l.publish(2, "")
	bot := l.agent()
	var arrived []string
	for cause, spoil := range map[string]func(){
		"changed after signing": func() {
			l.save(filepath.Join(l.folder, "team.toml"), strings.Replace(l.own("team.toml"), "Shop", "Shoq", 1))
		},
		"older than 2":         func() { l.publish(1, "") },
		"team.toml is missing": func() { must(t, os.Remove(filepath.Join(l.folder, "team.toml"))) },
	} {
		spoil()
		bot.call("fetch", postTo(site, "/", "closed")).fails("denied", cause, "an admin must")
		for _, command := range []string{"team", "doctor"} {
			if got := l.run("", command); got.exit != 1 || !strings.Contains(got.stdout+got.stderr, cause) {
				t.Errorf("%s, with %s: %+v", command, cause, got)
			}
		}
		l.publish(2, "")
		bot.call("fetch", postTo(site, "/", cause)).ok()
		arrived = append(arrived, cause)
	}
	site.wantPosts(t, arrived...)
}

func TestAFreshHomeEscapesNeitherTheTeamNorItsSerial(t *testing.T) {
	t.Parallel()
	l, site := newLead(t), newServer(t)
	l.publish(2, denying(site, "/admin"))
	inFreshHome := func() *agent {
		fresh := lead{world: newWorld(t)}
		fresh.program = l.program
		fresh.allowAll(site)
		return fresh.agent()
	}
	bot := inFreshHome()
	bot.call("fetch", postTo(site, "/admin", "denied")).fails("denied", "team")
	bot.call("fetch", postTo(site, "/other", "free")).ok()

	l.publish(1, "")
	inFreshHome().call("fetch", postTo(site, "/admin", "rolled back")).fails("denied", "older than 2")
	site.wantPosts(t, "free")
	if got := l.run("", "demo", "--unattended"); got.exit != 1 || !strings.Contains(got.stderr, "older than 2") {
		t.Errorf("the demo gave %+v", got)
	}
}

func TestATeamPolicyFromAnAddressIsCachedAndRefreshed(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes its certificates from SSL_CERT_FILE")
	}
	l, site := newLead(t), newServer(t)
	l.allowAll(site)
	files := http.NewServeMux()
	files.Handle("/team.toml", http.FileServer(http.Dir(l.dir)))
	files.Handle("/team.toml.minisig", http.FileServer(http.Dir(l.dir)))
	host := httptest.NewTLSServer(files)
	defer host.Close()
	roots := filepath.Join(l.dir, "roots.pem")
	l.save(roots, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw})))
	l.env = append(l.env, "SSL_CERT_FILE="+roots)
	l.install("team.pub")
	l.save(filepath.Join(l.folder, "source.toml"), fmt.Sprintf("url = %q", host.URL+"/team.toml"))
	inNewCore := func(use func(*agent)) {
		person := l.serve()
		use(l.agent())
		must(t, person.quit())
	}

	inNewCore(func(bot *agent) { bot.call("fetch", postTo(site, "/", "closed")).fails("denied", "404") })
	l.sign(1, denying(site, "/one"))
	inNewCore(func(bot *agent) { bot.call("fetch", postTo(site, "/one", "denied")).fails("denied", "/one") })
	l.sign(2, denying(site, "/two"))
	inNewCore(func(bot *agent) {
		eventually(t, "the refresh", func() bool { return !bot.call("fetch", postTo(site, "/one", "refreshed")).failed })
	})
	host.Close()
	inNewCore(func(bot *agent) {
		bot.call("fetch", postTo(site, "/two", "denied")).fails("denied", "/two")
		bot.call("fetch", postTo(site, "/one", "offline")).ok()
	})
	wantIn(t, l.run("", "team").stderr, "serial 2 stays in force")
	site.wantPosts(t, "refreshed", "offline")
}

func TestTeamSignaturesAgreeWithMinisign(t *testing.T) {
	t.Parallel()
	needs(t, "minisign")
	l := newLead(t)
	minisign := func(args ...string) {
		command := exec.Command("minisign", args...)
		command.Dir = l.dir
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("minisign %v: %v\n%s", args, err, out)
		}
	}
	for _, maker := range []string{"gatehouse", "minisign"} {
		if maker == "minisign" {
			minisign("-G", "-W", "-f", "-p", "team.pub", "-s", "team.key")
		}
		l.sign(1, "")
		minisign("-V", "-p", "team.pub", "-m", "team.toml")
		minisign("-S", "-s", "team.key", "-m", "team.toml")
		l.install("team.pub", "team.toml", "team.toml.minisig")
		wantIn(t, l.ok("team"), "Shop")
		wantIn(t, l.run("", "policy", "sign", "team.toml", "--key", "team.key").stderr, "names no serial")
	}
}
