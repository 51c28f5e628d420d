/**
 * Lists the reviews of a period of up to 180 days. input: {from?, to?: YYYY-MM-DD, the last 7 days by default,
 * unanswered?: true for only those, business_id?, limit?: 100 (up to 10000), cursor?}. Returns {from, to, reviews, more, cursor}.
 */
/** @requires paging, period, yandex */

takes("from", "to", "unanswered", "business_id", "limit", "cursor");
const { from, to } = periodInput(180), limit = limitInput(100, 10000);
const body = {
  dateTimeFrom: new Date(startOf(from).getTime() - 1), // the service leaves both ends out
  dateTimeTo: startOf(addDays(to, 1)),
  reactionStatus: choiceInput("unanswered", [false, true]) ? "NEED_REACTION" : "ALL",
};
const path = `/v2/businesses/${await businessInput()}/goods-feedback`;

const { items, ...end } = await gather(limit, async (pageToken) => {
  const { result } = await request("POST", path, { query: { limit: 50, pageToken }, body });
  return { items: listIn(result?.feedbacks, "reviews"), next: result.paging?.nextPageToken };
});
return { from, to, reviews: items, ...end };
