package model

import (
	"context"
	"iter"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
)

// sdk posts a body through a vendor's library, which adds the headers that the vendor wants. The bodies are not the
// libraries' types, which cannot tell a missing count from zero and have no place for other servers' fields.
type sdk func(ctx context.Context, via *attempt, path string, body []byte) (*http.Response, error)

func anthropicSDK(base, key string) sdk {
	return func(ctx context.Context, via *attempt, path string, body []byte) (res *http.Response, err error) {
		options := []anthropicoption.RequestOption{
			anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithoutOpenTelemetry(),
			anthropicoption.WithBaseURL(base), anthropicoption.WithHTTPClient(via), anthropicoption.WithMaxRetries(0),
		}
		if key != "" {
			options = append(options, anthropicoption.WithAPIKey(key))
		}
		c := anthropic.NewClient(options...)
		err = c.Post(ctx, path, body, &res)
		return res, err
	}
}

func openAISDK(base, key string) sdk {
	return func(ctx context.Context, via *attempt, path string, body []byte) (res *http.Response, err error) {
		// A literal, since the constructor reads the environment.
		c := openai.Client{Options: []openaioption.RequestOption{
			openaioption.WithBaseURL(base), openaioption.WithHTTPClient(via), openaioption.WithMaxRetries(0),
		}}
		if key != "" {
			c.Options = append(c.Options, openaioption.WithAPIKey(key))
		}
		err = c.Post(ctx, path, body, &res)
		return res, err
	}
}

// events yields the data of each server-sent event, and last the error that ended them, if any.
func events(res *http.Response) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		decoder := ssestream.NewDecoder(res)
		for decoder.Next() {
			if !yield(decoder.Event().Data, nil) {
				return
			}
		}
		if err := decoder.Err(); err != nil {
			yield(nil, err)
		}
	}
}
