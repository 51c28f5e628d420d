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
	openairesponses "github.com/openai/openai-go/v3/responses"
)

// The vendors' libraries make the requests, and add the headers that each vendor wants. Only single services are used,
// since a whole client reads the environment. The bodies are not the libraries' types, which have no place for other
// servers' fields.

func (messages) post(ctx context.Context, via *attempt, body []byte) (res *http.Response, err error) {
	options := []anthropicoption.RequestOption{
		anthropicoption.WithBaseURL(via.client.base), anthropicoption.WithHTTPClient(via),
		anthropicoption.WithMaxRetries(0), anthropicoption.WithoutOpenTelemetry(),
		anthropicoption.WithRequestBody("application/json", body), anthropicoption.WithResponseInto(&res),
	}
	if key := via.client.key; key != "" {
		options = append(options, anthropicoption.WithAPIKey(key))
	}
	err = new(anthropic.MessageService).NewStreaming(ctx, anthropic.MessageNewParams{}, options...).Err()
	return res, err
}

func (responses) post(ctx context.Context, via *attempt, body []byte) (res *http.Response, err error) {
	options := openAIOptions(via, body, &res)
	err = new(openairesponses.ResponseService).NewStreaming(ctx, openairesponses.ResponseNewParams{}, options...).Err()
	return res, err
}

func (*chat) post(ctx context.Context, via *attempt, body []byte) (res *http.Response, err error) {
	options := openAIOptions(via, body, &res)
	err = new(openai.ChatCompletionService).NewStreaming(ctx, openai.ChatCompletionNewParams{}, options...).Err()
	return res, err
}

func openAIOptions(via *attempt, body []byte, res **http.Response) []openaioption.RequestOption {
	options := []openaioption.RequestOption{
		openaioption.WithBaseURL(via.client.base), openaioption.WithHTTPClient(via), openaioption.WithMaxRetries(0),
		openaioption.WithRequestBody("application/json", body), openaioption.WithResponseInto(res),
	}
	if key := via.client.key; key != "" {
		options = append(options, openaioption.WithAPIKey(key))
	}
	return options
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
