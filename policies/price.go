package policies

// PriceOf returns what one sending of a request costs: the dearest price that
// any reading of its path matches.
func (r *Rules) PriceOf(req Request) Money {
	if r.Team != nil {
		return max(r.local.PriceOf(req), r.Team.priceOf(req))
	}
	if r.pending != nil {
		return max(r.approved.PriceOf(req), r.pending.PriceOf(req))
	}
	prices := r.Policy.Services[req.Service].Prices
	if len(prices) == 0 {
		return 0
	}
	c, readable := r.newCall(req)
	return c.dearest(prices, readable)
}

func (c *call) dearest(prices []Price, readable bool) (dearest Money) {
	for _, price := range prices {
		if !readable || c.mayCost(price.Operations) {
			dearest = max(dearest, price.Amount)
		}
	}
	return dearest
}

// mayCost also tries the method as sent, since a GraphQL query that is decided as a GET is billed as a POST.
func (c *call) mayCost(operations Patterns) bool {
	return operations.possibly(c.method, &c.target) != nil || operations.possibly(c.sentAs, &c.target) != nil
}
