/**
 * Lists the orders placed in a period, one row an item; Wildberries keeps 90 days, and allows a call a minute.
 * input: {from?, to?: YYYY-MM-DD, the last 7 days by default, limit?: 100 (up to 10000), cursor?}. Returns {from, to, orders, more, cursor}.
 */
/** @requires paging, period */

takes("from", "to", "limit", "cursor");
const { from, to } = periodInput();
// A reply is cut at about 80,000 rows. One well short of that is the last, and calls are too scarce to make sure.
const mayBeCut = 50000;

// The service selects by the time of the last change, which is never before the order's own.
const { items, ...end } = await gather(limitInput(100, 10000), async (dateFrom = from) => {
  const rows = listIn(await request("GET", "/api/v1/supplier/orders", { query: { dateFrom, flag: 0 } }), "orders");
  const next = rows.length >= mayBeCut ? rows.at(-1).lastChangeDate : undefined;
  const isInPeriod = (day) => day >= from && day <= to;
  // The next page begins with all the rows of that moment.
  return { items: rows.filter((row) => isInPeriod(row.date.slice(0, 10)) && !(next && row.lastChangeDate === next)), next };
});
return { from, to, orders: items, ...end };
