package boundary

import (
	"net/http"
	"testing"
)

func TestTheProxyForwardsAWriteOnce(t *testing.T) {
	r := newRig(t, "[network]\nallow = [\"* http://*.example\"]")
	r.mux.HandleFunc("/pay", func(_ http.ResponseWriter, request *http.Request) {
		if request.UserAgent() != "" {
			<-request.Context().Done()
		}
	})
	r.open("http://page.example/")
	r.run(`fetch("/pay", {method: "POST"}); fetch("/pay", {method: "POST"})`)
	r.until("both writes", func() bool { return len(r.arrived.with("/pay")) == 2 })
	reply := say(t, r.config.Proxy.web, "POST http://page.example/pay HTTP/1.1\r\nContent-Length: 0\r\n\r\n")
	if got := r.arrived.with("/pay"); reply != "" || len(got) != 2 {
		t.Errorf("a repeat got %q, and these arrived: %q", reply, got)
	}
}
