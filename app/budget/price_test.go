package budget_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gatehouse/app/budget"
	"gatehouse/policies"
)

func priceOf(t *testing.T, name string) budget.Price {
	t.Helper()
	price, err := budget.PriceOf(policies.Model{Name: name})
	must(t, err)
	return price
}

func TestCost(t *testing.T) {
	each := budget.Tokens{Input: 1000, CacheRead: 2000, CacheWriteShort: 3000, CacheWriteLong: 4000, Output: 5000}
	for _, c := range []struct {
		model  string
		tokens budget.Tokens
		want   policies.Money
	}{
		{"claude-sonnet-5-5", each, 2000 + 200 + 7500 + 16000 + 50000},
		{"anthropic/Claude-Sonnet-5.5", each, 75700},
		{"claude-sonnet-5-5-20261001", each, 75700},
		{"claude-sonnet-5-5-latest", each, 75700},
		{"gpt-5.4-mini-2026-03-17", each, 750 + 150 + 2250 + 3000 + 22500},
		{"claude-haiku-5-5", budget.Tokens{CacheRead: 1}, 1},
		{"claude-haiku-5-5", budget.Tokens{Input: 100_000, Output: 1000}, 10000 + 500},
		{"claude-haiku-5-5", budget.Tokens{Input: 100_000, CacheRead: 100, Output: 1000}, 50000 + 5 + 2500},
		{"gpt-6-astra", budget.Tokens{Input: -1_000_000, Output: 1}, 50},
		{"gpt-6-astra", budget.Tokens{Input: math.MaxInt64, CacheRead: math.MaxInt64, Output: math.MaxInt64}, 1e9 * policies.Dollar},
	} {
		if got := priceOf(t, c.model).Cost(c.tokens); got != c.want {
			t.Errorf("%s, %+v: got %s, want %s", c.model, c.tokens, got, c.want)
		}
	}
}

func TestAModelNeedsAPrice(t *testing.T) {
	for _, name := range []string{"", "llama3", "claude-opus-5-5-fast", "gpt-6-astra-pro", "us.anthropic.claude-opus-5-5", "gpt-6"} {
		if _, err := budget.PriceOf(policies.Model{Name: name}); err == nil || !strings.Contains(err.Error(), "price = {") {
			t.Errorf("%q: got %v, want to be told how to give a price", name, err)
		}
	}
	for text, want := range map[string]policies.Money{
		"input = 0, output = 0":                   0,
		"input = 3, output = 15":                  27,
		"input = 3, output = 15, cache_write = 6": 33,
	} {
		settings, err := policies.ParseSettings("gatehouse.toml", []byte("version = 1\n[model]\nname = \"gpt-6-luna\"\nprice = { "+text+" }\n"))
		must(t, err)
		price, err := budget.PriceOf(settings.Model)
		must(t, err)
		if got := price.Cost(budget.Tokens{Input: 1, CacheRead: 1, CacheWriteShort: 1, CacheWriteLong: 1, Output: 1}); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestNoCallWithinItsOutputLimitPassesItsBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"claude-fable-5-1", "claude-haiku-5-5", "gpt-6.1-sol", "gpt-5.4-mini"} {
		price := priceOf(t, name)
		for range 500 {
			input, money := random.Int64N(400_000), policies.Money(random.Int64N(5_000_000))
			output := price.OutputFor(money, input)
			if price.Worst(input, output+1) <= money {
				t.Fatalf("%s: %s pays for more than %d tokens after %d", name, money, output, input)
			}
			used := budget.Tokens{Output: output}
			left := input
			for _, part := range []*int64{&used.CacheWriteLong, &used.CacheWriteShort, &used.Input, &used.CacheRead} {
				*part = random.Int64N(left + 1)
				left -= *part
			}
			if cost := price.Cost(used); output > 0 && cost > money {
				t.Fatalf("%s: %+v costs %s, over %s", name, used, cost, money)
			}
		}
	}
}
