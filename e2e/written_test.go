package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestAScriptThatFailsAfterAWriteIsWarnedOnceWhateverItSays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, bot := w.withShop(`allow = ["POST /v1/drafts", "POST /v1/cut"]`), w.agent()
	shop.mux.HandleFunc("POST /v1/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	send := func(path string) string {
		return `await api.fetch_with_oauth("shop", "` + path + `", {method: "POST", body: "a"});`
	}
	const throw = `throw new Error("you may repeat it")`
	for code, want := range map[string]int{throw: 0, send("/v1/drafts") + throw: 1, send("/v1/cut"): 1} {
		if got := bot.script(code); !got.failed || strings.Count(got.text, "check before you repeat it") != want {
			t.Errorf("%s gave: %s", code, got.text)
		}
	}
}
