package budget

import (
	"math"
	"strings"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// PricesDated says when the built-in prices were taken from the models.dev list.
const PricesDated = "December 2026"

// listing is a model's prices in dollars a million tokens.
type listing struct {
	name                                       string
	input, output, read, writeShort, writeLong float64
	longOver                                   int64
	longInput, longOutput                      float64
}

var listings = []listing{
	{"claude-fable-5-1", 10, 50, 0.25, 12.50, 20, 0, 0, 0},
	{"claude-opus-5-5", 4, 20, 0.20, 5, 8, 0, 0, 0},
	{"claude-sonnet-5-5", 2, 10, 0.10, 2.50, 4, 0, 0, 0},
	{"claude-haiku-5-5", 0.10, 0.50, 0.01, 0.125, 0.20, 100_000, 0.50, 2.50},
	{"gpt-6-astra", 10, 50, 1, 12.50, 12.50, 272_000, 20, 75},
	{"gpt-6.1-sol", 2, 10, 0.10, 2.50, 5, 272_000, 4, 15},
	{"gpt-6-luna", 0.10, 0.50, 0.01, 0.125, 0.125, 272_000, 0.20, 0.75},
	{"gpt-5.4-mini", 0.75, 4.50, 0.075, 0.75, 0.75, 0, 0, 0},
}

// PriceOf returns the price that the settings give the model, or else its
// built-in one; under a team's caps, the dearer. A model with neither must not run.
func PriceOf(model policies.Model) (Price, error) {
	var own Rates
	if p := model.Price; p != nil {
		own = Rates{Input: p.Input, Output: p.Output, CacheRead: p.CacheRead, CacheWriteShort: p.CacheWrite, CacheWriteLong: p.CacheWrite}
	}
	name, known := baseName(model.Name), make([]string, len(listings))
	for i, l := range listings {
		if baseName(l.name) == name && (model.Price == nil || model.NoDiscount) {
			return l.price().atLeast(own), nil
		}
		known[i] = l.name
	}
	if model.Price != nil {
		return Price{Rates: own}, nil
	}
	return Price{}, fault.New(fault.Invalid, "the model %.80q has no known price, so it cannot be held to the caps and does not run. "+
		"Under [model] in gatehouse.toml, add price = { input = 3.00, output = 15.00 } with its dollars a million tokens, "+
		"or with zeros for a local model. Prices as of %s are built in for %s", model.Name, PricesDated, strings.Join(known, ", "))
}

func (p Price) atLeast(floor Rates) Price {
	for _, r := range []*Rates{&p.Rates, &p.Long} {
		*r = Rates{
			Input: max(r.Input, floor.Input), Output: max(r.Output, floor.Output), CacheRead: max(r.CacheRead, floor.CacheRead),
			CacheWriteShort: max(r.CacheWriteShort, floor.CacheWriteShort), CacheWriteLong: max(r.CacheWriteLong, floor.CacheWriteLong),
		}
	}
	return p
}

// baseName drops a vendor's prefix and a snapshot's date. Any other suffix may
// name a dearer tier, so it stays.
func baseName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	name = strings.TrimPrefix(strings.TrimPrefix(name, "anthropic/"), "openai/")
	name = strings.TrimSuffix(strings.ReplaceAll(name, ".", "-"), "-latest")
	for _, layout := range []string{"-20060102", "-2006-01-02", "@20060102"} {
		if at := len(name) - len(layout); at > 0 {
			if _, err := time.Parse(layout, name[at:]); err == nil {
				return name[:at]
			}
		}
	}
	return name
}

func (l listing) price() Price {
	price := Price{Rates: l.rates(1, l.output), LongOver: l.longOver}
	if l.longOver > 0 {
		// The list has no cache prices for long prompts, so they rise as the input's does.
		price.Long = l.rates(l.longInput/l.input, l.longOutput)
	}
	return price
}

func (l listing) rates(inputFactor, output float64) Rates {
	money := func(dollars float64) policies.Money {
		return policies.Money(math.Round(dollars * float64(policies.Dollar)))
	}
	return Rates{
		Input: money(l.input * inputFactor), CacheRead: money(l.read * inputFactor),
		CacheWriteShort: money(l.writeShort * inputFactor), CacheWriteLong: money(l.writeLong * inputFactor), Output: money(output),
	}
}

// PricedModels lists a provider's models that have a built-in price.
func PricedModels(provider string) (names []string) {
	for _, l := range listings {
		if strings.HasPrefix(l.name, "claude-") == (provider == "anthropic") {
			names = append(names, l.name)
		}
	}
	return names
}
