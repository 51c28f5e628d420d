// Package wire is the protocol on the pipes between the core and a worker.
//
// A frame is a little-endian header (size, kind, id) and then fields, each a
// varint or a varint length with that many bytes. The id pairs a worker's call
// with the core's answer. A new ability of scripts is a new kind of call.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Version changes with any change to a frame, except that a Hello always begins with it.
const Version = 4

// Kind says which message a frame holds.
type Kind byte

// What a worker sends.
const (
	KindHello  Kind = 1 + iota // Hello
	KindLog                    // Data: one line
	KindDone                   // Data: the result as JSON
	KindFail                   // Failure
	KindAbort                  // Empty: the call with this id is no longer wanted
	KindFetch                  // Request; a call
	KindSkill                  // Data: a skill's name; a call
	KindTool                   // Tool; a call
	KindFile                   // Parcel, named for its operation; a call
	KindOutput                 // Parcel: what a Work came to
)

// What the core sends. Each call gets exactly one Answer or Refusal, unless its run ends first.
const (
	KindRun     Kind = 128 + iota // Job
	KindCheck                     // Job, to be compiled only
	KindAnswer                    // Reply to a fetch, Source to a skill, Data (JSON) to a tool, Parcel to a file call
	KindRefusal                   // Failure
	KindWork                      // Work
)

const headerSize = 9

// ErrMalformed marks bytes that no honest peer sends.
var ErrMalformed = errors.New("malformed message")

// Frame is one message, not yet decoded.
type Frame struct {
	Kind    Kind
	ID      uint32
	Payload []byte
}

// Read returns the next frame. One above limit is refused before it is given any memory.
func Read(r *bufio.Reader, limit int64) (Frame, error) {
	header, err := r.Peek(headerSize)
	if err != nil {
		return Frame{}, err
	}
	size := int64(binary.LittleEndian.Uint32(header))
	if size > limit {
		return Frame{}, fmt.Errorf("%w: %d bytes, where %d is the most", ErrMalformed, size, limit)
	}
	frame := Frame{Kind: Kind(header[4]), ID: binary.LittleEndian.Uint32(header[5:]), Payload: make([]byte, size)}
	_, _ = r.Discard(headerSize) // Peek has buffered it
	_, err = io.ReadFull(r, frame.Payload)
	return frame, err
}

// Decode fills in m. Byte slices in m share the frame's memory.
func (f Frame) Decode(m Message) error {
	c := codec{reading: true, buf: f.Payload}
	m.fields(&c)
	if c.failed || len(c.buf) > 0 {
		return fmt.Errorf("%w of kind %d", ErrMalformed, f.Kind)
	}
	return nil
}

// Packet is an encoded frame. A large final field is referred to, not copied.
type Packet struct{ head, tail []byte }

// Encode makes the packet for m.
func Encode(kind Kind, id uint32, m Message) Packet {
	c := codec{buf: make([]byte, headerSize, 256)}
	m.fields(&c)
	p := Packet{c.buf, c.tail}
	binary.LittleEndian.PutUint32(p.head, uint32(p.Size()))
	p.head[4] = byte(kind)
	binary.LittleEndian.PutUint32(p.head[5:], id)
	return p
}

// Size is the length of the payload that the peer will read.
func (p Packet) Size() int64 { return int64(len(p.head) + len(p.tail) - headerSize) }

// Send writes the packet: with one call, unless it is large.
func (p Packet) Send(w io.Writer) error {
	_, err := w.Write(p.head)
	if err == nil && p.tail != nil {
		_, err = w.Write(p.tail)
	}
	return err
}
