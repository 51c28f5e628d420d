package tools

import (
	"context"
	"encoding/json"

	"gatehouse/sandbox/fault"
)

// File serves api.files.
func (h scriptHost) File(_ context.Context, op string, _ json.RawMessage, _ []byte) (json.RawMessage, []byte, error) {
	return nil, nil, fault.New(fault.Invalid, "api.files has no operation named %.80q", op)
}
