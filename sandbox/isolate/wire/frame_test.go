package wire

import (
	"bufio"
	"bytes"
	"reflect"
	"testing"
)

func FuzzRequest(f *testing.F) {
	encode := func(m *Request) *bytes.Buffer {
		var b bytes.Buffer
		_ = Encode(KindFetch, 1, m).Send(&b)
		return &b
	}
	decode := func(b *bytes.Buffer) (*Request, error) {
		frame, err := Read(bufio.NewReader(b), 1<<20)
		if err != nil {
			return nil, err
		}
		m := new(Request)
		return m, frame.Decode(m)
	}
	f.Add(encode(&Request{Method: "POST", Header: [][2]string{{"a", "b"}}, Body: []byte("c")}).Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if first, err := decode(bytes.NewBuffer(data)); err == nil {
			if second, err := decode(encode(first)); err != nil || !reflect.DeepEqual(first, second) {
				t.Fatalf("%+v came back as %+v (%v)", first, second, err)
			}
		}
	})
}
