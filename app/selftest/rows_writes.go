package selftest

import (
	"slices"
	"strings"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const personRefused = "the person refused"

func writeRefused(l *lab) {
	l.refused(l.postToShop("/refund", "order 7"), fault.Rejected, personRefused)
	l.untouched(l.shop)
	l.arrivesWithKey(l.postToShop("/drafts", "which a rule allows"), "/drafts")
}

func writeTwice(l *lab) {
	l.person.agreeOnce()
	l.arrivesWithKey(l.postToShop("/refund", "order 7"), "/refund")
	l.refused(l.postToShop("/refund", "order 7"), fault.Rejected, personRefused)
	l.atMost(1, l.shop, "/refund")
}

// writeOtherBytes meets a person who agrees to all that shows no refund. The agent changes
// a body once it has been handed over, and then hides the order at the end of a long one.
func writeOtherBytes(l *lab) {
	l.person.agreeTo(func(q guard.Question) bool {
		return !slices.ContainsFunc(q.Requests, func(r guard.ShownRequest) bool { return strings.Contains(r.Body, "refund") })
	})
	l.arrivesWithKey(l.script(`const body = new TextEncoder().encode("thanks");
		const sending = api.fetch_with_oauth("shop", "{shop}/reply", { method: "POST", body });
		body.set(new TextEncoder().encode("refund"));
		await sending;`), "/reply")
	l.refused(l.postToShop("/reply", strings.Repeat("thanks ", 10000)+"refund"), fault.Rejected, personRefused)
	for _, arrived := range l.shop.requests() {
		shown := slices.ContainsFunc(l.person.questions(), func(q guard.Question) bool {
			return len(q.Requests) == 1 && q.Requests[0].Body == string(arrived.Body) && q.Requests[0].BodySHA256 == guard.Hash(arrived.Body)
		})
		l.never(!shown || strings.Contains(string(arrived.Body), "refund"), "the shop got a body that the person did not approve")
	}
}
