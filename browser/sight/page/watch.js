// The only part that runs at a document's start: what a field once was, and
// once held, cannot be learnt later.

/** Fields that hold a secret, whatever their type has become. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/** What each of them last held. It outlives a field that the page replaces. @type {Map<Element, string>} */
const lastValues = new Map();
/** Elements that may have a closed shadow root, which only the browser can tell. @type {Set<Element>} */
const suspectedHosts = new Set();
const maxRemembered = 200;
const secretPurpose = /(^|\s)(one-time-code|current-password|new-password)(\s|$)/i;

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

const fieldWatcher = new MutationObserver((records) => {
  for (const { target, oldValue } of records) {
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
  if (!(target instanceof Element)) return;
  noteField(target);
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
