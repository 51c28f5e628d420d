package wire

import (
	"bufio"
	"bytes"
	"reflect"
	"testing"
)

// FuzzDecode reads the bytes as each kind of message, and what it accepts must survive a round trip.
func FuzzDecode(f *testing.F) {
	header := [][2]string{{"a", "b"}}
	samples := []Message{
		&Hello{Version: Version, Confinement: "seccomp"}, &Data{[]byte("1")}, &Failure{"limit", "no", "limits.memory", true}, &Source{"a", "b"},
		&Tool{"a", []byte("{}")}, &Job{Memory: 1, Input: []byte("1")}, &Request{Method: "POST", Header: header, Body: []byte("c")},
		&Reply{Status: 200, Redirected: true, Header: header, Body: []byte("c")},
	}
	encode := func(m Message) []byte {
		var b bytes.Buffer
		_ = Encode(KindFetch, 1, m).Send(&b)
		return b.Bytes()
	}
	decode := func(data []byte, like Message) (Message, error) {
		frame, err := Read(bufio.NewReaderSize(bytes.NewReader(data), 16), 1<<16)
		if err != nil {
			return nil, err
		}
		m := reflect.New(reflect.TypeOf(like).Elem()).Interface().(Message)
		return m, frame.Decode(m)
	}
	for _, sample := range samples {
		if got, err := decode(encode(sample), sample); err != nil || !reflect.DeepEqual(got, sample) {
			f.Errorf("%+v came back as %+v (%v)", sample, got, err)
		}
		f.Add(encode(sample))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, sample := range samples {
			if first, err := decode(data, sample); err == nil {
				if second, err := decode(encode(first), sample); err != nil || !reflect.DeepEqual(first, second) {
					t.Fatalf("%+v came back as %+v (%v)", first, second, err)
				}
			}
		}
	})
}
