/**
 * Gives what advertising cost in a period. input: {from?, to?: YYYY-MM-DD, the last 7 days by default, limit?: 100 (up to 10000), cursor?}.
 * Returns {from, to, total: for the whole period, charges: [{updTime, updSum, advertId, campName, ...}], more, cursor}.
 */
/** @requires paging, period */

takes("from", "to", "limit", "cursor");
const period = periodInput(), limit = limitInput(100, 10000);
let charges = [];
for (const query of partsOf(period, 31)) {
  charges = charges.concat(listIn(await request("GET", "/adv/v1/upd", { query }), "charges"));
}
const { items, ...end } = await gather(limit, async () => ({ items: charges }));
return { ...period, total: sumOf(charges.map((charge) => charge.updSum ?? 0)), charges: items, ...end };
