package gate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func compress(format string, data []byte) []byte {
	var out bytes.Buffer
	var writer io.WriteCloser
	switch format {
	case "gzip":
		writer = gzip.NewWriter(&out)
	case "zlib":
		writer = zlib.NewWriter(&out)
	default:
		writer, _ = flate.NewWriter(&out, flate.BestSpeed)
	}
	_, _ = writer.Write(data)
	writer.Close()
	return out.Bytes()
}

func utf16LE(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }

func answer(body []byte, header ...string) http.HandlerFunc {
	return func(rw http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			rw.Header().Add(header[i], header[i+1])
		}
		_, _ = rw.Write(body)
	}
}

func TestEchoedSecretsAreMaskedInEveryEncoding(t *testing.T) {
	text := []byte("your key is " + secret)
	for _, c := range []struct {
		encoding string
		body     []byte
	}{
		{"identity", text}, {"gzip", compress("gzip", text)}, {"X-GZIP", compress("gzip", text)},
		{"deflate", compress("zlib", text)}, {"deflate", compress("flate", text)},
	} {
		eachProtocol(t, func(t *testing.T, p protocol) {
			w := newWorld(t, openPolicy)
			s := w.serve("shop.example.com", p, answer(c.body, "Content-Encoding", c.encoding, "X-Echo", "key="+secret,
				"Content-Type", "text/plain; key="+secret, "Set-Cookie", "session=1"))
			// The first request carries no credential, so only Recall can make the secret known.
			for _, request := range []Request{get("https://shop.example.com/"), shop("GET", "/")} {
				reply := w.ok(request)
				want(t, "the body", string(reply.Body), "your key is "+masked)
				want(t, "the echo", reply.Header.Get("X-Echo"), "key="+masked)
				want(t, "the length", reply.Header.Get("Content-Length"), strconv.Itoa(len(reply.Body)))
				want(t, "dropped headers", reply.Header.Get("Set-Cookie")+reply.Header.Get("Content-Encoding"), "")
				want[any](t, "the journal's hash", w.lastRow()["sha256"], guard.Hash(reply.Body))
			}
			want(t, "the cookie sent back", s.last().Header.Get("Cookie"), "")
		})
	}
}

func TestAHeaderNamedAfterASecretIsDropped(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		w := newWorld(t, openPolicy)
		w.serve("shop.example.com", p, answer([]byte("ok"), "X-"+secret, "1", "X-Tag", "kept"))
		header := w.ok(shop("GET", "/")).Header
		want(t, "the echo", header.Get("X-"+secret), "")
		want(t, "the other header", header.Get("X-Tag"), "kept")
	})
}

func TestARedirectToAHostNamedAfterASecretIsNotFollowed(t *testing.T) {
	w := newWorld(t, openPolicy)
	w.serve("shop.example.com", http1, func(rw http.ResponseWriter, r *http.Request) {
		http.Redirect(rw, r, "https://"+strings.ToLower(secret)+".example.com/", http.StatusFound)
	})
	w.fails(shop("GET", "/"), fault.Denied, "holds a secret")
	lookups, _ := w.traffic()
	want(t, "the look-ups", fmt.Sprint(lookups), "[shop.example.com]")
}

func TestRepliesThatCouldHideASecretAreRefused(t *testing.T) {
	key := []byte(secret)
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		code    fault.Code
		reason  string
	}{
		"brotli":         {answer(key, "Content-Encoding", "br"), fault.Network, "Content-Encoding"},
		"twice gzip":     {answer(compress("gzip", compress("gzip", key)), "Content-Encoding", "gzip", "Content-Encoding", "gzip"), fault.Network, "Content-Encoding"},
		"false gzip":     {answer(key, "Content-Encoding", "gzip"), fault.Network, "gzip"},
		"cut gzip":       {answer(compress("gzip", key)[:25], "Content-Encoding", "gzip"), fault.Network, "complete"},
		"UTF-16LE":       {answer([]byte(utf16LE(secret))), fault.Denied, "UTF-16"},
		"UTF-32":         {answer([]byte(utf16LE(utf16LE(secret)))), fault.Denied, "UTF-16"},
		"EBCDIC":         {answer([]byte("\xe2\x92"), "Content-Type", "text/plain; Charset=IBM037"), fault.Denied, "charset"},
		"a bad status":   {raw("GET /?api_key=" + secret + "\r\n\r\n"), fault.Network, "not valid HTTP"},
		"a bad length":   {raw("HTTP/1.1 200 OK\r\nContent-Length: " + secret + "\r\n\r\n"), fault.Network, "Content-Length"},
		"a bad coding":   {raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: " + secret + "\r\n\r\n"), fault.Network, "transfer encoding"},
		"a new protocol": {raw("HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n" + secret), fault.Network, "another protocol"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, openPolicy)
			w.serve("shop.example.com", http1, c.handler)
			if message := w.fails(shop("GET", "/"), c.code, c.reason); strings.Contains(message, "api_key") {
				t.Errorf("the error holds the credential's parameter: %s", message)
			}
		})
	}
	w := newWorld(t, openPolicy)
	w.serve("shop.example.com", http1, answer([]byte(utf16LE("no key")), "Content-Type", `text/csv; charset="UTF-16LE"`))
	want(t, "clean UTF-16", string(w.ok(shop("GET", "/")).Body), utf16LE("no key"))
}

func TestAServicesTypesAreEnforced(t *testing.T) {
	w := newWorld(t, openPolicy+`types = ["application/json"]`)
	w.serve("shop.example.com", http1, func(rw http.ResponseWriter, r *http.Request) {
		rw.Header().Set("Content-Type", r.URL.Query().Get("type"))
		if r.URL.Query().Has("chunked") {
			flush(rw)
		}
		fmt.Fprint(rw, r.URL.Query().Get("body"))
	})
	for _, query := range []string{"type=text/html", "type=text/html&chunked", "type="} {
		w.fails(shop("GET", "/?body=x&"+query), fault.Denied, "services.shop.types")
	}
	want(t, "a listed type", string(w.ok(shop("GET", "/?body=1&type=Application/JSON%3Bcharset=utf-8")).Body), "1")
	w.ok(shop("GET", "/?type=text/html"))
	w.ok(shop("GET", "/?type=text/html&chunked"))
}

func TestRepliesAreCappedAfterDecompression(t *testing.T) {
	const limit = 100 << 10
	endless := func(encoding string, chunk []byte) http.HandlerFunc {
		return func(rw http.ResponseWriter, _ *http.Request) {
			rw.Header().Set("Content-Encoding", encoding)
			for err := error(nil); err == nil; {
				_, err = rw.Write(chunk)
			}
		}
	}
	for name, handler := range map[string]http.HandlerFunc{
		"one byte over":  answer(make([]byte, limit+1)),
		"a gzip bomb":    answer(compress("gzip", make([]byte, 8<<20)), "Content-Encoding", "gzip"),
		"endless":        endless("identity", make([]byte, 4096)),
		"endless, empty": endless("gzip", bytes.Repeat(compress("gzip", nil), 100)),
		"only declared": func(rw http.ResponseWriter, r *http.Request) {
			rw.Header().Set("Content-Length", strconv.Itoa(limit+1))
			flush(rw)
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachProtocol(t, func(t *testing.T, p protocol) {
				w := newWorld(t, openPolicy+"[limits]\nresponse = \"100KiB\"")
				w.serve("a.example.com", p, handler)
				w.fails(get("https://a.example.com/"), fault.Limit, "limits.response (102400 bytes)")
				w.wantFree(MaxInFlight)
			})
		})
	}
}

func TestRepliesUpToTheCapArriveWhole(t *testing.T) {
	const limit = 300 << 10
	data := make([]byte, limit)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	w := newWorld(t, openPolicy+"[limits]\nresponse = \"300KiB\"")
	w.serve("a.example.com", http1, func(rw http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		switch r.URL.Path {
		case "/declared":
			answer(data[:size], "Content-Length", r.URL.RawQuery)(rw, r)
		case "/gzip":
			body := compress("gzip", data[:size])
			answer(body, "Content-Encoding", "gzip", "Content-Length", strconv.Itoa(len(body)))(rw, r)
		default:
			flush(rw)
			answer(data[:size])(rw, r)
		}
	})
	random := rand.New(rand.NewPCG(3, 4))
	for _, size := range []int{0, 1, smallBody - 1, smallBody, smallBody + 1, 2 * smallBody, 2*smallBody + 1, limit, random.IntN(limit), random.IntN(limit)} {
		for _, path := range []string{"declared", "gzip", "chunked"} {
			if reply := w.ok(get(fmt.Sprintf("https://a.example.com/%s?%d", path, size))); !bytes.Equal(reply.Body, data[:size]) {
				t.Errorf("%d bytes, %s, came as %d other ones", size, path, len(reply.Body))
			}
		}
	}
	w.wantFree(MaxInFlight)
}

func TestAHeadReplyMayDeclareAnyLength(t *testing.T) {
	w := newWorld(t, openPolicy)
	w.serve("a.example.com", http1, answer(nil, "Content-Length", "99999999999", "Content-Encoding", "gzip"))
	want(t, "the length", w.ok(Request{Method: "HEAD", URL: "https://a.example.com/"}).Header.Get("Content-Length"), "99999999999")
}

func TestReplyHeadersAreCapped(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		w := newWorld(t, openPolicy)
		w.serve("a.example.com", p, func(rw http.ResponseWriter, r *http.Request) {
			count, _ := strconv.Atoi(r.URL.RawQuery)
			for range count {
				rw.Header().Add("X-Pad", strings.Repeat("a", 1000))
			}
		})
		w.fails(get("https://a.example.com/?300"), fault.Limit, "256 KiB")
		want(t, "headers", len(w.ok(get("https://a.example.com/?100")).Header["X-Pad"]), 100)
	})
}

func TestBytesInStopsAReply(t *testing.T) {
	w := newWorld(t, openPolicy+"[limits]\nbytes_in = \"10KiB\"")
	w.serve("a.example.com", http1, answer(compress("gzip", make([]byte, 8<<10)), "Content-Encoding", "gzip"))
	w.ok(get("https://a.example.com/"))
	w.fails(get("https://a.example.com/"), fault.Limit, "bytes_in")
	want(t, "questions", len(w.questions), 1)
}
