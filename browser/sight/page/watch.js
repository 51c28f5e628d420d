// The only part that runs at a document's start: what a field once was, and
// once held, cannot be learnt later.

/** Fields that hold a secret, whatever their type has become. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/**
 * Fields that a secret was copied into. They stay hidden when edited, or they could be read a
 * character short. What is typed in them is no password for that: an agent can copy text too.
 * @type {WeakSet<Element>}
 */
const heirs = new WeakSet();
/** What each secret field last held. It outlives a field that the page replaces. @type {Map<Element, string>} */
const lastValues = new Map();
/** Elements that may have a closed shadow root, which only the browser can tell. @type {Set<Element>} */
const suspectedHosts = new Set();
const maxRemembered = 200;
const secretPurpose = /(^|\s)(one-time-code|current-password|new-password)(\s|$)/i;

/**
 * A node that another frame of this process saw first has that frame's prototypes,
 * and would be no instance of any class here. This gives it this frame's.
 * @param {object} node
 */
function naturalise(node) {
  if (node instanceof Object) return;
  const own = Reflect.get(globalThis, Object.prototype.toString.call(node).slice("[object ".length, -1));
  Object.setPrototypeOf(node, own.prototype);
}

/** @param {unknown} node @returns {node is HTMLInputElement | HTMLTextAreaElement} */
function isField(node) {
  return node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement;
}

/** @param {Element} field @returns {string} */
function valueOf(field) {
  return isField(field) || field instanceof HTMLSelectElement ? field.value : String(field.textContent);
}

/** @param {Element} field */
function markSecret(field) {
  secretFields.add(field);
  const value = valueOf(field);
  if (!value) return;
  lastValues.delete(field);
  lastValues.set(field, value.slice(0, 4096));
  if (lastValues.size > maxRemembered) lastValues.delete([...lastValues.keys()][0]);
}

/** Reports whether a node is, or ever was, a secret's field, and notes its value. @param {Element} node */
function noteField(node) {
  const secret = secretFields.has(node) ||
    (isField(node) && (node.type === "password" || secretPurpose.test(node.getAttribute("autocomplete") ?? "")));
  if (secret) markSecret(node);
  return secret;
}

/** Notes a field that holds what a secret's field does, as "show password" makes one. @param {Element} field */
function noteHeir(field) {
  if (!isField(field) || field.value.length < 2) return;
  for (const [original, value] of lastValues) {
    if (value !== field.value) continue;
    heirs.add(field);
    if (!original.isConnected && isField(original) && ((field.name && field.name === original.name) || (field.id && field.id === original.id))) return markSecret(field);
  }
}

const fieldWatcher = new MutationObserver((records) => {
  for (const { target, oldValue } of records) {
    naturalise(target);
    if (isField(target) && (oldValue?.toLowerCase() === "password" || secretPurpose.test(oldValue ?? ""))) markSecret(target);
  }
});

/** @param {Node} root */
function watchFields(root) {
  fieldWatcher.observe(root, { subtree: true, attributeFilter: ["type", "autocomplete"], attributeOldValue: true });
}

/** @param {Event} event */
function noteEvent(event) {
  const path = event.composedPath(), target = path[0];
  naturalise(target);
  if (!(target instanceof Element)) return;
  if (!noteField(target) && event.type !== "input") noteHeir(target);
  if (event.type === "input" && !isField(target) && suspectedHosts.size < maxRemembered) suspectedHosts.add(target);
  for (const node of path) if (node instanceof ShadowRoot) watchFields(node);
  // A click may be on "show password", which can replace a field that the page filled itself.
  if (event.type === "pointerdown") document.querySelectorAll("input[type=password]").forEach(noteField);
}

function listen() {
  for (const type of ["input", "focusin", "pointerdown"]) addEventListener(type, noteEvent, { capture: true, passive: true });
}

watchFields(document);
listen();
