package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxLine = 16 << 20
	// flushWait is how long the replies to quick requests may take once the input has ended.
	flushWait = 2 * time.Second
)

// stdio is a connection of one JSON-RPC message a line. The SDK's own ends at a line
// that it cannot read, answers cancelled requests, and drops its replies when the input ends.
type stdio struct {
	in       io.ReadCloser
	out      io.WriteCloser
	incoming chan jsonrpc.Message
	ended    chan struct{}
	ending   sync.Once
	endedBy  error
	owed     debts
	writing  sync.Mutex
}

func newStdio(in io.ReadCloser, out io.WriteCloser) *stdio {
	return &stdio{in: in, out: out, incoming: make(chan jsonrpc.Message), ended: make(chan struct{})}
}

func (s *stdio) end(cause error) {
	s.ending.Do(func() {
		s.endedBy = cause
		close(s.ended)
	})
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) {
	// Nothing portable interrupts a read of stdin, so it has a goroutine that nobody waits for.
	go func() {
		lines := bufio.NewReader(s.in)
		for {
			line, err := readLine(lines)
			for _, message := range s.parse(line) {
				select {
				case s.incoming <- message:
				case <-s.ended:
					return
				}
			}
			if err != nil {
				s.owed.awaitQuick(flushWait)
				s.end(err)
				return
			}
		}
	}()
	return s, nil
}

// readLine keeps little more than maxLine of a line, however long it is.
func readLine(lines *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = lines.ReadSlice('\n'); len(line) <= maxLine {
			line = append(line, part...)
		}
	}
	return line, err
}

// parse returns a line's messages, and itself answers whatever else the line holds.
func (s *stdio) parse(line []byte) (messages []jsonrpc.Message) {
	tooLong := len(line) > maxLine
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 && !tooLong {
		return nil
	}
	if tooLong || !json.Valid(line) {
		s.say(refusal(nil, jsonrpc.CodeParseError, fmt.Sprintf("expected one JSON-RPC message a line, of at most %d bytes", maxLine)))
		return nil
	}
	// A server of the revision 2025-03-26 must take batches.
	var parts []json.RawMessage
	replies := &replies{batch: line[0] == '[' && json.Unmarshal(line, &parts) == nil && len(parts) > 0}
	if !replies.batch {
		parts = []json.RawMessage{line}
	}
	for _, part := range parts {
		switch message, err := jsonrpc.DecodeMessage(part); {
		case err != nil:
			replies.add(refusal(part, jsonrpc.CodeInvalidRequest, "expected a JSON-RPC 2.0 message: "+err.Error()))
		case lacksVersion(message):
			replies.add(refusal(part, jsonrpc.CodeInvalidParams, "give the protocol's version in _meta, as "+sdk.MetaKeyProtocolVersion))
		case s.owed.note(replies, message):
			messages = append(messages, message)
		default:
			// With its ID, this would pass for the reply to the earlier request.
			replies.add(refusal(nil, jsonrpc.CodeInvalidRequest, "a request with this ID has no reply yet; give each a new one"))
		}
	}
	s.say(replies.line())
	return messages
}

// lacksVersion reports a server/discover with no version, to which the SDK would say that there is no such method.
func lacksVersion(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() || request.Method != "server/discover" {
		return false
	}
	var params sdk.DiscoverParams
	return json.Unmarshal(request.Params, &params) != nil || params.Meta[sdk.MetaKeyProtocolVersion] == nil
}

// refusal is an error with the request's ID, if that can be read. MCP allows no null in its place.
func refusal(request []byte, code int64, text string) []byte {
	var stated struct{ ID any }
	_ = json.Unmarshal(request, &stated)
	id, _ := jsonrpc.MakeID(stated.ID)
	reply, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: text}})
	return reply
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.incoming:
		return message, nil
	case <-s.ended:
		return nil, s.endedBy
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		return s.owed.pay(response.ID, line, s.writeLine)
	}
	return s.writeLine(line)
}

// say writes a line that is not the SDK's, and ends the connection if it cannot.
func (s *stdio) say(line []byte) {
	if err := s.writeLine(line); err != nil {
		s.end(err)
	}
}

func (s *stdio) writeLine(line []byte) error {
	if line == nil {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(line, '\n'))
	return err
}

func (s *stdio) Close() error {
	s.end(io.EOF)
	return errors.Join(s.in.Close(), s.out.Close())
}

func (s *stdio) SessionID() string { return "" }
