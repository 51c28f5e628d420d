/**
 * Lists a period's reviews, newest first: the unanswered, then the answered. input: {from?, to?: YYYY-MM-DD, the last 7 days by default,
 * unanswered?: true for only those, limit?: 100 (up to 10000), cursor?}. Returns {from, to, reviews, more, cursor}.
 */
/** @requires paging, period */

takes("from", "to", "unanswered", "limit", "cursor");
const { from, to } = periodInput(), limit = limitInput(100, 10000), onlyUnanswered = choiceInput("unanswered", [false, true]);
const take = Math.min(limit + 1, 5000); // the one more tells whether there are more
const filter = { take, order: "dateDesc", dateFrom: startOf(from).getTime() / 1000, dateTo: startOf(addDays(to, 1)).getTime() / 1000 - 1 };

const { items, ...end } = await gather(limit, async ({ isAnswered, skip } = { isAnswered: false, skip: 0 }) => {
  const page = await request("GET", "/api/v1/feedbacks", { query: { isAnswered, skip, ...filter } });
  if (page.error) throw new Error(`${account()} refused to list the reviews: ${JSON.stringify(page.errorText)}`);
  const items = listIn(page.data?.feedbacks, "reviews");
  if (items.length === take) return { items, next: { isAnswered, skip: skip + take } };
  return { items, next: !isAnswered && !onlyUnanswered && { isAnswered: true, skip: 0 } };
});
return { from, to, reviews: items, ...end };
