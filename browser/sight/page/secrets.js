// Finding secrets in a document. They stay in this world: the page's cannot reach them.

/**
 * @typedef {object} Known
 * @property {string[] | null} theirs the person's secrets
 * @property {string[] | null} typed passwords that the agent typed
 *
 * @typedef {object} Survey
 * @property {Set<Element>} fields those whose value must not be shown
 * @property {Map<Text, string>} texts what to show for each text node that has a part of a secret
 * @property {(text: string) => string} mask
 */

const marker = "<secret>";
/** A shorter secret is hidden only in a field: as text it is everywhere. */
const minSecret = 4;
const valueless = /^(checkbox|radio|hidden|submit|reset|button|image|range|color)$/;

/** Returns a function that finds where the secrets are in a text. @param {string[]} secrets */
function finderOf(secrets) {
  // Pages space a code out, or give each of its digits a box.
  const spaced = secrets.filter((secret) => secret.length <= 128 && secret.trim().length >= minSecret).map((secret) =>
    new RegExp([...secret.replace(/\s/g, "")].map((c) => c.replace(/[\\^$.*+?()[\]{}|]/, "\\$&")).join("[\\s\\u200b\\u00ad]*"), "g"));
  const exact = secrets.filter((secret) => secret.length > 128);
  return (/** @type {string} */ text) => {
    /** @type {[number, number][]} */
    const spans = [];
    text = text.replaceAll(marker, "\0".repeat(marker.length)); // a secret may be a part of the marker
    for (const pattern of spaced) {
      for (let match; (match = pattern.exec(text));) spans.push([match.index, pattern.lastIndex]);
    }
    for (const secret of exact) {
      for (let at = 0; (at = text.indexOf(secret, at)) >= 0;) spans.push([at, at += secret.length]);
    }
    return spans.sort((a, b) => a[0] - b[0]);
  };
}

/** Masks pieces that are read as one text. @param {string[]} pieces @param {[number, number][]} spans */
function maskPieces(pieces, spans) {
  let start = 0, next = 0, hiddenTo = 0;
  return pieces.map((piece) => {
    const end = start + piece.length;
    let shown = "";
    for (; next < spans.length && spans[next][0] < end; next++) {
      const [from, to] = spans[next];
      if (from >= hiddenTo) shown += piece.slice(Math.max(0, hiddenTo - start), from - start) + marker;
      hiddenTo = Math.max(hiddenTo, to);
    }
    shown += piece.slice(Math.max(0, hiddenTo - start));
    start = end;
    return shown;
  });
}

/** Groups the fields that each take one character of a code. @param {(HTMLInputElement | HTMLTextAreaElement)[]} fields */
function codeBoxes(fields) {
  /** @type {(HTMLInputElement | HTMLTextAreaElement)[][]} */
  const runs = [[]];
  for (const field of fields) {
    if (!valueless.test(field.type) && (field.maxLength === 1 || field.value.length === 1)) runs[runs.length - 1].push(field);
    else if (runs[runs.length - 1].length) runs.push([]);
  }
  return runs.filter((run) => run.length >= minSecret);
}

/** Returns the document's fields, and notes what else it passes. */
function inventory() {
  /** @type {(HTMLInputElement | HTMLTextAreaElement)[]} */
  const inputs = [];
  listen(); // document.open drops listeners
  everyNode((node) => {
    const element = /** @type {Element} */ (node), shadow = shadowOf(element);
    if (isField(element)) inputs.push(element);
    else if (shadow) watchFields(shadow);
    else if (tagOf(element).includes("-") && !probedHosts.has(element) && suspectedHosts.size < maxRemembered && matches(element, ":defined")) suspectedHosts.add(element);
  });
  inputs.forEach(noteField);
  [...lastValues.keys()].forEach(markSecret);
  inputs.filter((input) => !secretFields.has(input) && !valueless.test(input.type)).forEach(noteHeir);
  return inputs;
}

/** Returns what the document's password and code fields hold now. */
function secretValues() {
  const inputs = inventory();
  const runs = codeBoxes(inputs).filter((run) => run.some(noteField)), boxes = new Set(runs.flat());
  const whole = inputs.filter((input) => !boxes.has(input) && (secretFields.has(input) || heirs.has(input))).map(valueOf);
  return [...whole, ...runs.map((run) => run.map(valueOf).join(""))].filter((value) => value && value.length <= 4096).slice(0, 50);
}

/** Whether there is a secret that the agent does not know already. @param {Known} known */
function holdsSecrets(known) {
  inventory();
  return Boolean(known.theirs?.length) || [...lastValues.values()].some((value) => !known.typed?.includes(value));
}

/**
 * Whether a selector may name an attribute that holds a secret. An escape can spell any name.
 * @param {Known} known @param {string} selector
 */
function comparesSecret(known, selector) {
  if (!holdsSecrets(known)) return false;
  const { fields, mask } = survey(known), spelt = selector.toLowerCase();
  /** @param {Element} element */
  const namedIn = (element) => Element.prototype.getAttributeNames.call(element)
    .filter((name) => spelt.includes("\\") || spelt.includes(name.slice(name.indexOf(":") + 1).toLowerCase()));
  // These go by name: a refusal that turned on a box's one digit would tell it.
  if ([...fields].some((field) => namedIn(field).some((name) => name.includes("value")))) return true;
  let values = "";
  everyNode((node) => {
    if (node instanceof Element) for (const name of namedIn(node)) values += attribute(node, name) + "\0";
  });
  return mask(values) !== values;
}

/** @param {Known} known @returns {Survey} */
function survey(known) {
  const inputs = inventory();
  const typed = new Set(known.typed), hidden = new Set([...known.theirs ?? [], ...[...lastValues.values()].filter((value) => !typed.has(value))]);
  const find = finderOf([...hidden]);
  const mask = (/** @type {string} */ text) => hidden.size ? maskPieces([text], find(text))[0] : text;

  for (const run of codeBoxes(inputs)) {
    const code = run.map(valueOf).join("");
    if (run.some(noteField)) run.forEach(markSecret);
    else if (mask(code) !== code) run.forEach((box) => heirs.add(box));
  }
  const fields = new Set([...lastValues.keys()].filter(isConnected));
  for (const input of inputs) {
    if (valueless.test(input.type) && !secretFields.has(input)) continue;
    if ((hidden.has(input.value) && input.value.length > 1) || mask(input.value) !== input.value) heirs.add(input);
    if (secretFields.has(input) || heirs.has(input) || typed.has(input.value)) fields.add(input);
  }

  /** @type {Map<Text, string>} */
  const edits = new Map();
  if (hidden.size) {
    /** @type {Text[]} */
    const drawn = [];
    everyNode((node) => {
      if (node instanceof Text && !(node.parentNode instanceof HTMLScriptElement || node.parentNode instanceof HTMLStyleElement)) drawn.push(node);
    }, true);
    const pieces = drawn.map((text) => text.data);
    maskPieces(pieces, find(pieces.join(""))).forEach((shown, i) => shown !== pieces[i] && edits.set(drawn[i], shown));
  }
  return { fields, texts: edits, mask };
}
