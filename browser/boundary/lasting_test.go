package boundary

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"gatehouse/policies"
)

// readMail is the marks of an agent that, once it is set, has read a private source.
type readMail struct{ atomic.Bool }

func (m *readMail) List() []policies.Source {
	if m.Load() {
		return []policies.Source{{Kind: policies.FromService, Name: "mail"}}
	}
	return nil
}
func (*readMail) Reserve(policies.Source) error { return nil }
func (*readMail) Add(policies.Source) error     { return nil }
func (*readMail) Clear() error                  { return nil }

// Each of these frames opens a way to its own site, says "open", and sends on what it is
// posted. It says "closed" when the way has gone.
var relayingFrames = map[string]string{
	"socket": `const ws = new WebSocket("wss://" + location.host + "/heard");
		ws.onopen = () => tell("open"); ws.onclose = () => tell("closed");
		onmessage = event => ws.send(event.data)`,
	"stream": `const body = new ReadableStream({start(stream) { onmessage = event => stream.enqueue(new TextEncoder().encode(event.data + "\n")) }});
		fetch("/stream", {method: "POST", body, duplex: "half"}).catch(() => tell("closed")); tell("open")`,
}

func TestAScriptCannotSendThroughWhatAFrameOpenedEarlier(t *testing.T) {
	t.Parallel()
	r := newRig(t, `[network]
allow = ["GET https://page.example", "WS wss://*.listed.example", "POST https://*.listed.example"]
unlisted = "ask"
[browser]
page_load = "allow"
[services.mail]`)
	mail := new(readMail)
	r.config.Guard.Marks = mail
	r.mux.HandleFunc("/frame", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `<script>const tell = text => parent.postMessage(location.host + " " + text, "*"); %s</script>`, relayingFrames[request.URL.RawQuery])
	})
	r.mux.HandleFunc("/stream", func(_ http.ResponseWriter, request *http.Request) {
		for lines := bufio.NewScanner(request.Body); lines.Scan(); {
			r.arrived.add(request.Host + " got " + lines.Text())
		}
	})
	r.open("https://page.example/")
	r.run(`window.told = []; onmessage = event => told.push(event.data)`)
	told := func(text string) bool { return r.run(fmt.Sprintf("return told.includes(%q)", text)) == "true" }
	var unlisted, listed []string
	for kind := range relayingFrames {
		unlisted, listed = append(unlisted, kind+".unlisted.example"), append(listed, kind+".listed.example")
		for _, host := range []string{kind + ".unlisted.example", kind + ".listed.example"} {
			r.run(fmt.Sprintf(`add('<iframe id=%s src="https://%[1]s/frame?%s"></iframe>')`, host, kind))
			r.until(host+" to open", func() bool { return told(host + " open") })
		}
	}
	post := func(hosts []string, text string, arrives bool) {
		t.Helper()
		for _, host := range hosts {
			r.run(fmt.Sprintf(`document.getElementById(%q).contentWindow.postMessage(%q, "*")`, host, text))
			arrived := func() bool { return len(r.arrived.with(host+" got "+text)) > 0 }
			r.until(host+" to get "+text+" or close", func() bool { return arrived() || told(host+" closed") })
			if arrived() != arrives {
				t.Errorf("%q to %s: arrived is %v", text, host, arrived())
			}
		}
	}

	post(slices.Concat(unlisted, listed), "the page's own", true)
	r.NoteEvaluate()
	post(unlisted, "the script's", false)
	post(listed, "the script's", true)
	mail.Store(true)
	post(listed, "private", false)
	wantIn(t, r.Begin(r.ctx, Action{}).End().Text(), "after browser_evaluate it needs a rule", "could carry private data")
}
