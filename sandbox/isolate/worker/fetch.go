package worker

import (
	"net/http"
	"strings"

	"github.com/dop251/goja"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/isolate/wire"
)

func (r *realm) fetchPlain(c goja.FunctionCall) goja.Value {
	p := r.newPromise()
	return p.attempt(func() { r.fetch(p, "", c.Argument(0), c.Argument(1)) })
}

func (r *realm) fetchService(c goja.FunctionCall) goja.Value {
	p := r.newPromise()
	return p.attempt(func() {
		service := r.nameIn(c.Argument(0), "api.fetch_with_oauth(service, url, init) takes the service's name first")
		r.fetch(p, service, c.Argument(1), c.Argument(2))
	})
}

func (r *realm) fetch(p *promise, service string, resource, init goja.Value) {
	request := &wire.Request{Service: service, Method: http.MethodGet, Redirect: "follow"}
	signal := goja.Null()
	if goja.IsString(resource) && goja.IsUndefined(init) {
		request.URL = resource.String()
	} else {
		signal = r.describe(request, r.invoke(r.webPart("describeRequest"), resource, init).ToObject(r.vm))
	}
	c := r.loop.newCall(r, wire.KindFetch, request)
	switch body := int64(len(request.Body)); {
	case body > r.loop.job.RequestBytes:
		p.refuse(fault.AtLimit("limits.bytes_out", "the request's body is larger than %s (limits.bytes_out); send less", wire.Size(r.loop.job.RequestBytes)))
		return
	case c.size-body > wire.MaxHead || len(request.Header) > wire.MaxHeaders:
		p.refuse(fault.New(fault.Limit, "a request may have %d headers, and %s of URL and headers", wire.MaxHeaders, wire.Size(wire.MaxHead)))
		return
	}

	forget := func() {}
	if !goja.IsNull(signal) {
		unwatch := r.invoke(r.webPart("watchSignal"), signal, r.vm.ToValue(func(aborted goja.FunctionCall) goja.Value {
			r.loop.withdraw(c)
			js.Check(p.reject(aborted.Argument(0)))
			return goja.Undefined()
		}))
		forget = func() { r.invoke(unwatch) }
	}
	reply := new(wire.Reply)
	answer := p.answer(reply, func() { js.Check(p.resolve(r.newResponse(reply))) })
	r.loop.submit(c, func(frame wire.Frame) {
		forget()
		answer(frame)
	})
}

// describe copies what describeRequest in web/fetch.js gives into request, and returns the signal.
func (r *realm) describe(request *wire.Request, parts *goja.Object) goja.Value {
	request.URL = parts.Get("url").String()
	request.Method = parts.Get("method").String()
	request.Redirect = parts.Get("redirect").String()
	// The buffer is the request's own copy, so the script cannot change it while it is queued.
	request.Body, _ = builtins.Bytes(r.vm, parts.Get("body"))
	r.vm.ForOf(parts.Get("headers"), func(entry goja.Value) bool {
		pair := entry.ToObject(r.vm)
		request.Header = append(request.Header, [2]string{pair.Get("0").String(), pair.Get("1").String()})
		return true
	})
	return parts.Get("signal")
}

// newResponse leaves the headers as text, since most scripts never look at them.
func (r *realm) newResponse(reply *wire.Reply) goja.Value {
	var lines strings.Builder
	contentType := ""
	for _, header := range reply.Header {
		if strings.EqualFold(header[0], "Content-Type") {
			contentType = header[1]
		}
		lines.WriteString(header[0] + "\n" + strings.ReplaceAll(header[1], "\n", " ") + "\n")
	}
	vm := r.vm
	return r.invoke(r.webPart("received"), vm.ToValue(vm.NewArrayBuffer(reply.Body)), vm.ToValue(contentType), vm.ToValue(lines.String()),
		vm.ToValue(reply.Status), vm.ToValue(http.StatusText(int(reply.Status))), vm.ToValue(reply.URL), vm.ToValue(reply.Redirected))
}
