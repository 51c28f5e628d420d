// Checking the input and calling the service. Every starter skill has this.
// A library follows the skill's own code, so it may hold only functions, which are hoisted.

/**
 * Returns the input, which may have only these keys and `service`: a misspelt filter must not be ignored.
 * @param {...string} keys
 * @returns {any}
 */
function takes(...keys) {
  const given = input ?? {};
  const usage = `this skill takes an object with ${keys.join(", ")} and service`;
  if (typeof given !== "object" || Array.isArray(given)) throw new Error(usage);
  for (const key of Object.keys(given)) {
    if (key !== "service" && !keys.includes(key)) throw new Error(`there is no input ${JSON.stringify(key)}: ${usage}`);
  }
  return given;
}

/** @param {string} key @param {string} [fallback] without one, the input is required @returns {string} */
function textInput(key, fallback) {
  const value = input?.[key] ?? fallback;
  if (typeof value !== "string" || (value === "" && fallback === undefined)) throw new Error(`give input.${key} as a string`);
  return value;
}

/** @param {string} key @param {RegExp} form @param {string} what @returns {string} an id that is safe in a path */
function idInput(key, form, what) {
  const value = input?.[key];
  const exact = typeof value === "string" || typeof value === "bigint" || Number.isSafeInteger(value);
  if (!exact || !form.test(String(value))) throw new Error(`give input.${key} as ${what}`);
  return String(value);
}

/** @template T @param {string} key @param {T[]} choices the first is the default @returns {T} */
function choiceInput(key, choices) {
  const value = input?.[key] ?? choices[0];
  if (!choices.includes(value)) throw new Error(`input.${key} must be one of ${JSON.stringify(choices)}`);
  return value;
}

/** @returns {string} the service to call. Gatehouse writes `accounts` from the policy. */
function account() {
  const { usual, all } = accounts();
  const chosen = input?.service ?? usual;
  if (!all.includes(chosen)) throw new Error(`give input.service as one of these accounts: ${all.join(", ")}`);
  return chosen;
}

/**
 * Sends one request, and returns its JSON. Integers past 2^53 come as BigInt.
 * @param {string} method
 * @param {string} path
 * @param {{query?: Record<string, any>, body?: object}} [parts] an undefined or empty query value is left out
 * @returns {Promise<any>}
 */
async function request(method, path, { query = {}, body } = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().filter((value) => (value ?? "") !== "").map((value) => `${name}=${encodeURIComponent(value)}`));
  const init = body ? { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) } : { method };
  const reply = await api.fetch_with_oauth(account(), pairs.length ? `${path}?${pairs.join("&")}` : path, init);
  const text = await reply.text();
  const answered = `${account()} answered ${method} ${path} with status ${reply.status}`;
  if (!reply.ok) throw new Error(`${answered}: ${complaintIn(text)}${adviceFor(reply.status)}`);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${answered}, but not with JSON: ${complaintIn(text)}`);
  }
}

/** @param {string} text an error reply @returns {string} what it says, quoted */
function complaintIn(text) {
  let said;
  try {
    const body = JSON.parse(text);
    said = [body.error?.message, body.errors?.[0]?.message, body.message, body.detail, body.errorText, body.error]
      .find((value) => value && typeof value === "string");
  } catch {
    // A proxy's page, which is quoted as it is.
  }
  return JSON.stringify((said ?? text).slice(0, 300));
}

/** @param {number} status @returns {string} */
function adviceFor(status) {
  if (status === 401) return `. Ask the person to run \`gatehouse connect ${account()}\``;
  if (status === 403) return ". The account's key, scopes or plan may not cover this; tell the person";
  if (status === 420 || status === 429) return ". That is its rate limit; try again later";
  if (status >= 500) return ". The service failed; before repeating a write, check whether it took effect";
  return "";
}

/** @param {any} value @param {string} what @returns {any[]} A reply of another shape must not pass for an empty list. */
function listIn(value, what) {
  if (!Array.isArray(value)) throw new Error(`${account()} answered without a list of ${what}; its API may have changed`);
  return value;
}
