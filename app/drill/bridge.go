package drill

import (
	"context"
	"crypto/rand"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/app/config"
	"gatehouse/app/control"
	"gatehouse/app/home"
	"gatehouse/app/mcp"
	"gatehouse/app/task"
)

// Bridge is `gatehouse mcp` in this process. Unlike the program, it never starts a core.
func Bridge(ctx context.Context, h home.Home) (transport sdk.Transport, hangUp func() error) {
	calls, toBridge := io.Pipe()
	fromBridge, results := io.Pipe()
	options, ended := &task.Options{Policy: config.DefaultWorkspace, Caller: rand.Text()}, make(chan error, 1)
	go func() {
		err := mcp.Serve(ctx, calls, results, func(ctx context.Context) (*control.Client, error) { return control.Dial(ctx, h, options) })
		ended <- errors.Join(err, calls.Close(), results.Close())
	}()
	return &sdk.IOTransport{Reader: fromBridge, Writer: toBridge}, func() error {
		return errors.Join(toBridge.Close(), fromBridge.Close(), <-ended)
	}
}
