/**
 * Lists a period's postings, each with its scheme: fbs (from the seller's warehouse), then fbo (from Ozon's). input: {from?, to?: YYYY-MM-DD,
 * the last 7 days by default, scheme?: "all", "fbs" or "fbo", status?, limit?: 100 (up to 10000), cursor?}. Returns {from, to, orders, more, cursor}.
 */
/** @requires paging, period */

takes("from", "to", "scheme", "status", "limit", "cursor");
const { from, to } = periodInput(), limit = limitInput(100, 10000), wanted = choiceInput("scheme", ["all", "fbs", "fbo"]);
const filter = { since: startOf(from), to: new Date(startOf(addDays(to, 1)).getTime() - 1), status: textInput("status", "") || undefined };
const size = Math.min(limit + 1, 1000); // fbo does not say whether there are more, and the one more tells

const { items, ...end } = await gather(limit, async ({ scheme, offset } = { scheme: wanted === "fbo" ? "fbo" : "fbs", offset: 0 }) => {
  const isFBS = scheme === "fbs";
  const body = { dir: isFBS ? "asc" : "ASC", filter, limit: size, offset };
  const { result } = await request("POST", isFBS ? "/v3/posting/fbs/list" : "/v2/posting/fbo/list", { body });
  const items = listIn(isFBS ? result?.postings : result, "postings").map((posting) => ({ scheme, ...posting }));
  if (isFBS ? result.has_next : items.length === size) return { items, next: { scheme, offset: offset + items.length } };
  return { items, next: isFBS && wanted === "all" && { scheme: "fbo", offset: 0 } };
});
return { from, to, orders: items, ...end };
