package worker

import (
	"encoding/json"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/isolate/wire"
)

// callFile calls the host's File, and resolves p with what then makes of the answer. If then
// throws, p is rejected; if it has refused p itself, its value is ignored. Call it within
// p.attempt. head is sent as JSON. data may wait in the queue, so it must be no script's buffer.
func (r *realm) callFile(p *promise, op string, head any, data []byte, then func(head json.RawMessage, data []byte) goja.Value) {
	call := &wire.Parcel{Name: op, Head: string(js.Must(json.Marshal(head))), Data: data}
	if !call.Fits() {
		p.refuse(wire.TooLarge())
		return
	}
	reply := new(wire.Parcel)
	r.loop.submit(r.loop.newCall(r, wire.KindFile, call), p.answer(reply, func() {
		js.Check(p.resolve(then(json.RawMessage(reply.Head), reply.Data)))
	}))
}
