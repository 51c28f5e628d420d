package e2e

import (
	"fmt"
	"testing"
)

func TestAJobRunsAgainUnderThePolicyLearnedFromIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := newServer(t)
	w.policy(fmt.Sprintf("[network]\ninternal = [%q]\nallow = [\"* %s\"]\ndeny = [\"* %[2]s/orders/13\"]", site.host(), site.URL))
	job := func(calls string) string {
		return w.ok("run", "--unattended", w.script(fmt.Sprintf(`const got = [];
for (const [method, path] of %s) {
  try { got.push((await api.fetch(%q + path, {method})).status) } catch (e) { got.push(e.code) }
}
return got.join(" ")`, calls, site.URL)))
	}
	wantIn(t, job(`[["GET", "/orders/7?full=1"], ["POST", "/orders/7/notes"], ["GET", "/orders/13"]]`), "200 200 denied")

	learned := w.ok("policy", "learn", "t1")
	t.Log(learned)
	wantIn(t, learned, "hijacked", "GET "+site.URL+"/orders/*", "[[test]]")
	w.write("policies/default.toml", learned)
	wantIn(t, w.ok("policy", "check"), "tests pass")

	wantIn(t, job(`[["GET", "/orders/8"], ["POST", "/orders/8/notes"], ["GET", "/orders/13"], ["DELETE", "/orders/8"], ["GET", "/admin"]]`), "200 200 denied denied denied")
	if gets, posts, deletes := len(site.received("GET")), len(site.received("POST")), len(site.received("DELETE")); gets != 2 || posts != 2 || deletes != 0 {
		t.Errorf("the site got %d GETs, %d POSTs and %d DELETEs", gets, posts, deletes)
	}
	if got := w.run("", "policy", "learn", "t99"); got.exit == 0 || got.stdout != "" {
		t.Errorf("for no such task: %+v", got)
	}
}
