// One way to page through every service: `limit` and `cursor` go in, `more` and `cursor` come out.

/** @param {number} usual @param {number} most @returns {number} */
function limitInput(usual, most) {
  const limit = input?.limit ?? usual;
  if (!Number.isInteger(limit) || limit < 1 || limit > most) throw new Error(`input.limit must be a whole number from 1 to ${most}`);
  return limit;
}

/** @param {(place: any) => boolean} fits @returns {any} what input.cursor holds, or undefined */
function cursorInput(fits) {
  if (!input?.cursor) return undefined;
  try {
    const place = JSON.parse(new TextDecoder().decode(Uint8Array.fromBase64(input.cursor)));
    if (fits(place)) return place;
  } catch {
    // Reported below.
  }
  throw new Error("input.cursor is not one that this skill returned; leave it out to start again");
}

/** @param {any} place where to go on, or undefined at the end @returns {{more: boolean, cursor?: string}} */
function ending(place) {
  return place ? { more: true, cursor: new TextEncoder().encode(JSON.stringify(place)).toBase64() } : { more: false };
}

/**
 * Gathers up to `limit` items, from where input.cursor left off.
 * @param {number} limit
 * @param {(at: any) => Promise<{items: any[], next?: any}>} page gets the page at a place, which is undefined for the first
 * @returns {Promise<{items: any[], more: boolean, cursor?: string}>}
 */
async function gather(limit, page) {
  const mostPages = 250; // a service may send empty pages for ever
  let { at, skip } = cursorInput((place) => Number.isInteger(place.skip) && place.skip >= 0) ?? { skip: 0 };
  let items = [];
  for (let pages = 0; pages < mostPages && items.length < limit; pages++) {
    const { items: found, next } = await page(at);
    const end = skip + limit - items.length;
    items = items.concat(found.slice(skip, end));
    if (end < found.length) return { items, ...ending({ at, skip: end }) };
    if (!next) return { items, ...ending(undefined) };
    if (JSON.stringify(next) === JSON.stringify(at)) throw new Error(`${account()} gave the same page twice; narrow the search`);
    [at, skip] = [next, Math.max(0, skip - found.length)];
  }
  return { items, ...ending({ at, skip }) };
}
