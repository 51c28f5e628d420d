/**
 * Lists a period's reviews, newest first; Ozon gives them only with a subscription. input: {from?, to?: YYYY-MM-DD, the last 7 days by default,
 * unanswered?: true for only the unprocessed, limit?: 100 (up to 10000), cursor?}. Returns {from, to, reviews, more, cursor}.
 */
/** @requires paging, period */

takes("from", "to", "unanswered", "limit", "cursor");
const { from, to } = periodInput(), status = choiceInput("unanswered", [false, true]) ? "UNPROCESSED" : "ALL";
const [start, stop] = [startOf(from), startOf(addDays(to, 1))];

// The service has no filter by date, so the list is read until it passes the period.
const { items, ...end } = await gather(limitInput(100, 10000), async (last_id) => {
  const page = await request("POST", "/v1/review/list", { body: { last_id, limit: 100, sort_dir: "DESC", status } });
  const reviews = listIn(page.reviews, "reviews"), timeOf = (review) => new Date(review.published_at);
  return {
    items: reviews.filter((review) => timeOf(review) >= start && timeOf(review) < stop),
    next: page.has_next && !reviews.some((review) => timeOf(review) < start) && page.last_id,
  };
});
return { from, to, reviews: items, ...end };
