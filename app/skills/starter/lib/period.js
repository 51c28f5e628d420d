// The marketplaces count days in Moscow time, which has no summer time.

/** @typedef {{from: string, to: string}} Period Both days are included. */

/** @param {string} day @param {number} count @returns {string} */
function addDays(day, count) {
  return new Date(Date.parse(day) + count * 86400000).toISOString().slice(0, 10);
}

/** @param {string} key @param {string} fallback @returns {string} */
function dayInput(key, fallback) {
  const day = textInput(key, fallback);
  if (!/^\d{4}-\d\d-\d\d$/.test(day) || Number.isNaN(Date.parse(day)) || addDays(day, 0) !== day) {
    throw new Error(`give input.${key} as a day of the calendar, written as 2026-12-31`);
  }
  return day;
}

/** @param {number} [longest] in days @returns {Period} by default, the seven days that end today */
function periodInput(longest = 365) {
  const to = dayInput("to", new Date(Date.now() + 3 * 3600000).toISOString().slice(0, 10));
  const from = dayInput("from", addDays(to, -6));
  if (from > to) throw new Error(`input.from (${from}) is after input.to (${to})`);
  if (addDays(from, longest) <= to) throw new Error(`the period may be at most ${longest} days; ask for it in parts`);
  return { from, to };
}

/** @param {string} day @returns {Date} */
function startOf(day) {
  return new Date(`${day}T00:00:00+03:00`);
}

/** @param {Period} period @param {number} days @returns {Period[]} the period in parts no longer than that */
function partsOf({ from, to }, days) {
  const parts = [];
  for (let first = from; first <= to; first = addDays(first, days)) {
    const last = addDays(first, days - 1);
    parts.push({ from: first, to: last < to ? last : to });
  }
  return parts;
}

/** @param {number[]} amounts in roubles @returns {number} their sum, made in kopecks so that it is exact */
function sumOf(amounts) {
  return amounts.reduce((sum, amount) => sum + Math.round(amount * 100), 0) / 100;
}
