/**
 * Lists the orders placed in a period, without test orders. input: {from?, to?: YYYY-MM-DD, the last 7 days by default,
 * status?: such as "DELIVERED", business_id?, limit?: 100 (up to 10000), cursor?}. Returns {from, to, orders, more, cursor}.
 */
/** @requires paging, period, yandex */

takes("from", "to", "status", "business_id", "limit", "cursor");
const period = periodInput(), parts = partsOf(period, 30), limit = limitInput(100, 10000), status = textInput("status", "");
const path = `/v1/businesses/${await businessInput()}/orders`;

const { items, ...end } = await gather(limit, async ({ part, pageToken } = { part: 0 }) => {
  if (!parts[part]) throw new Error("input.cursor is for another period; leave it out to start again");
  const dates = { creationDateFrom: parts[part].from, creationDateTo: addDays(parts[part].to, 1) }; // the service leaves its last day out
  const body = { dates, fake: false, statuses: status ? [status] : undefined };
  const page = await request("POST", path, { query: { limit: 50, pageToken }, body });
  const token = page.paging?.nextPageToken;
  return { items: listIn(page.orders, "orders"), next: token ? { part, pageToken: token } : part + 1 < parts.length && { part: part + 1 } };
});
return { ...period, orders: items, ...end };
