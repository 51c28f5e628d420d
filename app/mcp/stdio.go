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

// stdio is the SDK's transport, made patient. By itself that one ends at a
// line that it cannot read, and drops its replies when the input ends.
type stdio struct {
	in  io.ReadCloser
	out io.WriteCloser
}

func (s stdio) Connect(ctx context.Context) (sdk.Connection, error) {
	out := &lockedWriter{WriteCloser: s.out}
	in := &lineFilter{Closer: s.in, lines: bufio.NewReader(s.in), out: out}
	inner, err := (&sdk.IOTransport{Reader: in, Writer: out, MaxLineLength: -1}).Connect(ctx)
	return &flushingConnection{Connection: inner}, err
}

type lockedWriter struct {
	mu sync.Mutex
	io.WriteCloser
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.WriteCloser.Write(p)
}

// lineFilter passes on the lines that look like JSON-RPC, and answers the others itself.
type lineFilter struct {
	io.Closer
	lines *bufio.Reader
	out   io.Writer
	next  []byte
}

func (f *lineFilter) Read(p []byte) (int, error) {
	for len(f.next) == 0 {
		line, err := f.readLine()
		switch line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); {
		case len(line) <= maxLine && json.Valid(line) && bytes.Contains(line, []byte(`"jsonrpc"`)):
			line = append(line, '\n')
			f.next = line
		case len(line) > 0:
			fmt.Fprintf(f.out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"expected one JSON-RPC message a line, of at most %d bytes"}}`+"\n",
				jsonrpc.CodeParseError, maxLine)
		case err != nil:
			return 0, err
		}
	}
	n := copy(p, f.next)
	f.next = f.next[n:]
	return n, nil
}

// readLine keeps little more than maxLine of a line, however long it is.
func (f *lineFilter) readLine() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = f.lines.ReadSlice('\n'); len(line) <= maxLine {
			line = append(line, part...)
		}
	}
	return line, err
}

// flushingConnection holds back the end of the input until what was asked has
// been answered. Tool calls are not waited for: their caller has gone.
type flushingConnection struct {
	sdk.Connection
	owed sync.Map // by ID, a channel that is closed when the reply has been written
}

func (c *flushingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "tools/call" && request.Method != "subscriptions/listen" {
		c.owed.Store(request.ID, make(chan struct{}))
	}
	if errors.Is(err, io.EOF) {
		ctx, cancel := context.WithTimeout(ctx, flushWait)
		defer cancel()
		for _, written := range c.owed.Range {
			select {
			case <-written.(chan struct{}):
			case <-ctx.Done():
			}
		}
	}
	return message, err
}

func (c *flushingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		if written, owed := c.owed.LoadAndDelete(response.ID); owed {
			close(written.(chan struct{}))
		}
	}
	return err
}
