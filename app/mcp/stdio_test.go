package mcp

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

type written struct{ bytes.Buffer }

func (*written) Close() error { return nil }

func FuzzALineGetsAtMostOneLineBack(f *testing.F) {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	for _, seed := range []string{
		ping, "\ufeff" + ping, "[" + ping + "," + ping + ",7]", "[]", "{", " ", `{"jsonrpc":"2.0","id":"a","method":"server/discover"}`,
		"[" + ping + `,{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		out := &written{}
		s := newStdio(nil, out)
		for _, message := range s.parse(line) {
			if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
				if err := s.Write(t.Context(), &jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")}); err != nil {
					t.Fatal(err)
				}
			}
		}
		if reply := out.Bytes(); len(reply) > 0 && (!json.Valid(reply) || bytes.IndexByte(reply, '\n') != len(reply)-1) {
			t.Errorf("the reply is %q", reply)
		}
		if len(s.owed.byID) > 0 {
			t.Errorf("%d requests are still owed a reply", len(s.owed.byID))
		}
	})
}
