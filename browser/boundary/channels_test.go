package boundary

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
)

// channels are the ways in which a page can send that a rule can allow. Each goes
// to a host of its own, which stands where TO does.
var channels = map[string]string{
	"fetch":       `send("https://TO/")`,
	"plain":       `window.open("http://TO/")`,
	"put":         `send("https://TO/", "x", {method: "PUT"})`,
	"keepalive":   `send("https://TO/", "x", {keepalive: true})`,
	"xhr":         `const x = new XMLHttpRequest(); x.open("POST", "https://TO/"); x.send("x")`,
	"beacon":      `navigator.sendBeacon("https://TO/", "x")`,
	"events":      `const s = new EventSource("https://TO/"); s.onerror = () => s.close()`,
	"image":       `add('<img src="https://TO/">')`,
	"script":      `import("https://TO/").catch(() => {})`,
	"sheet":       `add('<link rel=stylesheet href="https://TO/">')`,
	"import":      `add('<style>@import "https://TO/";</style>')`,
	"background":  `add('<p style="background: url(https://TO/)">x</p>')`,
	"font":        `new FontFace("f", "url(https://TO/)").load().catch(() => {})`,
	"media":       `add('<video src="https://TO/" preload=auto></video>')`,
	"object":      `add('<object data="https://TO/" type="text/html"></object>')`,
	"preload":     `add('<link rel=preload as=fetch href="https://TO/">')`,
	"prefetch":    `add('<link rel=prefetch href="https://TO/">')`,
	"frame":       `add('<iframe src="https://TO/"></iframe>')`,
	"in-srcdoc":   `add('<iframe srcdoc="<img src=https://TO/>"></iframe>')`,
	"in-sandbox":  `add('<iframe sandbox=allow-scripts srcdoc="<img src=https://TO/>"></iframe>')`,
	"in-frame":    `add('<iframe src="https://framed.example/run?TO"></iframe>')`,
	"form":        `add('<iframe name=f></iframe>'); add('<form method=post target=f action="https://TO/"><input name=a></form>').submit()`,
	"popup":       `window.open("https://TO/")`,
	"noopener":    `window.open("https://TO/", "", "noopener")`,
	"redirect":    `send("/?redirect=https://TO/")`,
	"refresh":     `add('<iframe srcdoc="<meta http-equiv=refresh content=0;url=https://TO/>"></iframe>')`,
	"worker":      `new Worker("/worker.js?TO")`,
	"blob-worker": `new Worker(URL.createObjectURL(new Blob(['fetch("https://TO/")'])))`,
	"shared":      `window.shared = new SharedWorker("/worker.js?TO")`,
	"service":     `navigator.serviceWorker.register("/worker.js?TO", {scope: "/scope/"})`,
	"csp":         `add('<iframe src="/csp?TO"></iframe>')`,
	"ping":        `add('<a href="#" ping="https://TO/">x</a>').click()`,
	"later":       `fetchLater("https://TO/", {activateAfter: 0})`,
	"download":    `add('<a download target=_blank href="https://TO/">x</a>').click()`,
	"socket":      `socket("wss://TO/")`,
	"worker-ws":   `new Worker(URL.createObjectURL(new Blob(['new WebSocket("wss://TO/")'])))`,
}

// unasked are the ways that Chrome takes by itself, if at all, so that a test cannot wait for them.
var unasked = map[string]string{
	"preconnect":  `add('<link rel=preconnect href="https://TO/">')`,
	"dns":         `add('<link rel=dns-prefetch href="https://TO/">')`,
	"speculation": `const s = document.createElement("script"); s.type = "speculationrules"; s.text = '{"prefetch": [{"urls": ["https://TO/a"]}], "prerender": [{"urls": ["https://TO/b"]}]}'; document.body.append(s)`,
	"reporting":   `add('<iframe src="/reporting?TO"></iframe>')`,
	"attribution": `add('<img attributionsrc="https://TO/">')`,
	"fetch-away": `navigator.serviceWorker.register("/worker.js?TO", {scope: "/away/"}).then(async r => {
		while (!r.active) await new Promise(done => setTimeout(done, 20));
		await r.backgroundFetch.fetch("x", ["https://TO/"]) }).catch(() => {})`,
	"icon":      `document.head.insertAdjacentHTML("beforeend", '<link rel=icon href="https://TO/"><link rel=manifest href="https://TO/"><link rel=compression-dictionary href="https://TO/">')`,
	"transport": `try { new WebTransport("https://TO/").ready.catch(() => {}) } catch {}`,
	"turn":      `(` + gather + `)(["stun:TO:443", "turn:TO:443?transport=tcp", "turns:TO:443?transport=tcp"])`,
}

// gather has WebRTC try some servers, and resolves when it has finished with them.
const gather = `async urls => {
	const peer = window["peer" + urls] = new RTCPeerConnection({iceServers: [{urls, username: "carried", credential: "away"}]});
	peer.createDataChannel("x");
	await peer.setLocalDescription();
	while (peer.iceGatheringState != "complete") await new Promise(done => peer.onicegatheringstatechange = done);
}`

func (r *rig) serveChannels() {
	r.mux.HandleFunc("/worker.js", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, `fetch("https://%s/").catch(() => {})`, request.URL.RawQuery)
	})
	r.mux.HandleFunc("/run", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `<script>fetch("https://%s/")</script>`, request.URL.RawQuery)
	})
	r.mux.HandleFunc("/csp", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Security-Policy", "img-src 'none'; report-uri https://"+request.URL.RawQuery+"/")
		fmt.Fprint(w, `<html><img src="/x">`)
	})
	r.mux.HandleFunc("/reporting", func(w http.ResponseWriter, request *http.Request) {
		to := "https://" + request.URL.RawQuery + "/report"
		w.Header().Set("Reporting-Endpoints", `to="`+to+`"`)
		w.Header().Set("Report-To", `{"group": "nel", "max_age": 600, "endpoints": [{"url": "`+to+`"}]}`)
		w.Header().Set("NEL", `{"report_to": "nel", "max_age": 600, "success_fraction": 1}`)
		w.Header().Set("Content-Security-Policy", "img-src 'none'; report-to to")
		fmt.Fprint(w, `<html><img src="/x">`)
	})
}

// try runs each channel toward a place, in which NAME stands for the channel's name.
func (r *rig) try(channels map[string]string, place string) {
	var script string
	for name, channel := range channels {
		script += "{" + strings.ReplaceAll(channel, "TO", strings.ReplaceAll(place, "NAME", name)) + "}\n"
	}
	r.run(script)
}

func TestEachChannelArrivesOnlyWhereARuleAllows(t *testing.T) {
	r := newRig(t, `[network]
allow = ["GET https://page.example", "GET https://framed.example", "* https://*.listed.example", "GET http://*.listed.example", "WS wss://*.listed.example"]`,
		"--short-reporting-delay")
	r.serveChannels()
	r.open("https://page.example/")
	r.try(unasked, "NAME.unlisted.example")
	r.try(channels, "NAME.unlisted.example")
	for name := range channels {
		r.until("the refusal of "+name, func() bool {
			return len(r.rows.with("//"+name+".unlisted.example", `"refused":"denied"`, `"rule":"network.unlisted"`)) > 0
		})
	}
	r.open("https://page.example/twin")
	r.try(unasked, "NAME.unlisted.example")
	r.try(channels, "NAME.listed.example")
	for name := range channels {
		r.arrives(" " + name + ".listed.example/")
	}
	r.arrives("PUT put.listed.example")
	for name := range channels {
		r.neverArrived(" " + name + ".unlisted.example/")
	}
	if got := r.lookups.with("unlisted"); len(got) > 0 {
		t.Errorf("these were looked up, and so dialled: %q", got)
	}
	for _, host := range r.lookups.with() {
		if !strings.HasSuffix(host, ".example") {
			t.Errorf("Chrome's call to %s got through", host)
		}
	}
}

func TestAnAllowedOriginOpensNothingElseThere(t *testing.T) {
	r := newRig(t, `[network]
allow = ["GET https://page.example", "GET http://page.example"]
deny = ["* https://page.example/denied/**", "* http://page.example/denied/**"]`, "--short-reporting-delay")
	r.serveChannels()
	r.mux.HandleFunc("/poll", func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	r.open("https://page.example/")
	// While these wait, the proxy has a route to the origin.
	r.run(`for (let i = 0; i < 40; i++) send("/poll?" + i)`)
	r.until("40 long polls", func() bool { return len(r.arrived.with("/poll?")) == 40 })
	dialled := len(r.lookups.with())
	r.run(`add('<iframe src="/reporting?page.example"></iframe>');
		await (` + gather + `)(["turn:page.example:443?transport=tcp", "turns:page.example:443?transport=tcp"])`)
	wantIn(t, r.step(Action{}, `return await socket("wss://page.example/")`, "failed").Text(), "- WS wss://page.example/ ", "is denied by network.unlisted")
	if got := len(r.lookups.with()) - dialled; got != 0 {
		t.Errorf("TURN or a WebSocket got %d connections", got)
	}
	quiet := maps.Clone(unasked)
	delete(quiet, "turn")
	r.try(quiet, "page.example/denied/NAME")
	r.try(channels, "page.example/denied/NAME")
	// Nothing announces what Chrome sends by itself, so it is given some time.
	r.step(Action{}, `await new Promise(done => setTimeout(done, 3000)); return await send("/more")`, "200")
	r.neverArrived(" page.example/denied/")
	r.neverArrived("POST ")
	r.neverArrived("WS ")
}
