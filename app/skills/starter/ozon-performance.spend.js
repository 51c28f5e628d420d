/**
 * Gives what advertising cost in a period, by campaign and day. input: {from?, to?: YYYY-MM-DD, the last 7 days by default, limit?: 100 (up to 10000), cursor?}.
 * Returns {from, to, total: of moneySpent for the whole period, charges: [{id, date, title, moneySpent, bonusSpent, prepaymentSpent}], more, cursor}.
 */
/** @requires paging, period */

takes("from", "to", "limit", "cursor");
const { from, to } = periodInput(), limit = limitInput(100, 10000);
const { rows } = await request("GET", "/api/client/statistics/expense/json", { query: { dateFrom: from, dateTo: to } });
const charges = listIn(rows, "rows").map((row) => {
  if (row.moneySpent === undefined) throw new Error(`${account()} answered without moneySpent; its API may have changed`);
  return { ...row, moneySpent: amount(row.moneySpent), bonusSpent: amount(row.bonusSpent), prepaymentSpent: amount(row.prepaymentSpent) };
});
const { items, ...end } = await gather(limit, async () => ({ items: charges }));
return { from, to, total: sumOf(charges.map((charge) => charge.moneySpent)), charges: items, ...end };

/** @param {string | number | undefined} cell such as "1 234,50" @returns {number} */
function amount(cell) {
  if (typeof cell === "number") return cell;
  return cell ? api.number(cell, { decimal: cell.includes(",") ? "," : "." }) : 0;
}
