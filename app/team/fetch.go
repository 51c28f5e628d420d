package team

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"gatehouse/internal/signature"
	"gatehouse/policies"
)

const (
	fetchTimeout = 8 * time.Second // for both files; a start with no cache waits for it
	maxRedirects = 5
)

// Fetch downloads the policy, if the folder names an address, and then is Read.
// A failure leaves the cache as it was.
func (s *Source) Fetch(ctx context.Context, transport http.RoundTripper) Status {
	if s.place.Offline || !s.place.hasTeam() {
		return s.Read()
	}
	if f, err := s.place.readFolder(); err == nil && f.address != "" {
		candidate, err := download(ctx, transport, f.address)
		s.mu.Lock()
		if err == nil {
			candidate.Fetched = s.now()
			_, err = s.accept(f, candidate)
		}
		s.fetchErr = err
		s.mu.Unlock()
	}
	return s.Read()
}

func download(ctx context.Context, transport http.RoundTripper, address string) (got signed, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, past []*http.Request) error {
		if next.URL.Scheme != "https" {
			return errors.New("it redirects to an address that is not HTTPS")
		}
		if len(past) > maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		return nil
	}}
	if got.Policy, err = get(ctx, client, address, policies.MaxFileSize); err == nil {
		address += signature.Extension
		got.Signature, err = get(ctx, client, address, signature.MaxSize)
	}
	if err != nil {
		err = fmt.Errorf("%s cannot be fetched (%w); check the network and the proxy, or have an admin check that server", address, cause(err))
	}
	return got, err
}

// cause leaves out addresses and ports, so that a fault which repeats reads the same, and is told once.
func cause(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func get(ctx context.Context, client *http.Client, address string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d", reply.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(reply.Body, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is over the limit of %d bytes", limit)
	}
	return data, err
}
