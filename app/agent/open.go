package agent

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"gatehouse/app/agent/model"
	"gatehouse/app/budget"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/vault"
)

// defaultContext is well within that of the models whose prices are known, and below their dearer tiers.
const defaultContext = 100_000

// Open returns the model that the settings name, with its key from the vault.
func Open(ctx context.Context, current func() policies.Model, accounts *vault.Accounts, transport http.RoundTripper) (Model, error) {
	settings := current()
	service := settings.KeyService()
	settings = settings.WithDefaults()
	price, err := priceOf(settings, current)
	if err != nil {
		return Model{}, fault.From(err, fault.Invalid)
	}
	key, err := modelKey(ctx, service, settings.Origin(), accounts)
	if err != nil {
		return Model{}, err
	}
	client, err := model.New(model.Config{Settings: settings, Key: key, HTTP: &http.Client{Transport: transport}})
	if errors.Is(err, model.ErrNoKey) {
		return Model{}, fault.New(fault.NotConnected, "there is no key for the model at %s; store one with `gatehouse connect model`", settings.Origin())
	} else if err != nil {
		return Model{}, fault.From(err, fault.Invalid)
	}
	return Model{Client: client, Name: settings.Name, Price: price, Context: cmp.Or(settings.Context, defaultContext)}, nil
}

// priceOf keeps to the model that was opened, and follows only whether a team forbids its discount.
func priceOf(opened policies.Model, current func() policies.Model) (func() budget.Price, error) {
	prices := map[bool]budget.Price{}
	for _, noDiscount := range []bool{false, true} {
		opened.NoDiscount = noDiscount
		price, err := budget.PriceOf(opened)
		if err != nil {
			return nil, err
		}
		prices[noDiscount] = price
	}
	return func() budget.Price { return prices[current().NoDiscount] }, nil
}

// modelKey returns the stored key, or none if that was stored for another server.
func modelKey(ctx context.Context, service *policies.Service, origin string, accounts *vault.Accounts) (string, error) {
	if connected, err := accounts.Connected(ctx, service.Name); err != nil {
		return "", fault.New(fault.NotConnected, "the model's key cannot be read: %v", err)
	} else if !connected {
		return "", nil
	}
	header, _, origins, err := accounts.Credential(ctx, service)
	if err != nil || len(origins) > 0 && !slices.Contains(origins, origin) {
		return "", err
	}
	return header.Get(policies.ModelKeyHeader), nil
}
