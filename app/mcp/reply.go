package mcp

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/app/tools"
)

// maxDepth leaves room for the envelope below the 128 levels that Rust's serde_json reads.
const maxDepth = 100

// replyOf puts a result in the form of one revision of the protocol.
func replyOf(result tools.Result, revision string) (*sdk.CallToolResult, error) {
	reply := new(sdk.CallToolResult)
	if revision >= stateless {
		// Each result must state its type. The SDK sets it only for calls that it dispatches, and exports no other way.
		if err := reply.UnmarshalJSON([]byte(`{"resultType":"complete"}`)); err != nil {
			return nil, err
		}
	}
	reply.Content, reply.IsError = []sdk.Content{&sdk.TextContent{Text: result.Text()}}, result.Error != nil
	for _, image := range result.Images {
		reply.Content = append(reply.Content, &sdk.ImageContent{MIMEType: image.Type, Data: image.Data})
	}
	// Some clients show a model the structured content in place of all the rest, pictures too.
	if len(result.Images) == 0 && portable(result.Value) {
		reply.StructuredContent = result.Value
	}
	return reply, nil
}

// portable reports whether a value is an object that strict parsers read. Half of a surrogate
// pair, as a script's slice leaves, would cost such a client the whole reply, its text included.
func portable(value []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	if decoder.PeekKind() != '{' {
		return false
	}
	for decoder.StackDepth() <= maxDepth {
		token, err := decoder.ReadToken()
		if err == nil && token.Kind() == '0' {
			_, err = strconv.ParseFloat(token.String(), 64)
		}
		if err != nil {
			return errors.Is(err, io.EOF)
		}
	}
	return false
}
