// Reading the tree as it is drawn, and numbering its elements.

/**
 * A form's controls shadow its properties by name, so those come from the prototypes.
 * @param {object} prototype @param {string} name @returns {(node: Node) => any}
 */
function getter(prototype, name) {
  const get = /** @type {() => any} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
  return (node) => get.call(node);
}
const firstChild = getter(Node.prototype, "firstChild");
const nextSibling = getter(Node.prototype, "nextSibling");
const parentNode = getter(Node.prototype, "parentNode");
const isConnected = getter(Node.prototype, "isConnected");
const ownerDocument = getter(Node.prototype, "ownerDocument");
const tagOf = getter(Element.prototype, "localName");
const openRoot = getter(Element.prototype, "shadowRoot");
const slotOf = getter(Element.prototype, "assignedSlot");
/** @param {Element} element @param {string} name */
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
/** @param {Element} element @param {string} selector */
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
/** @param {Element} element */
const boxOf = (element) => Element.prototype.getBoundingClientRect.call(element);
/** @param {Node} node */
const rootOf = (node) => /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(node));
/** @param {string} text */
const squeeze = (text) => text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ");

/** What the browser has told this world. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} */
const probedHosts = new WeakSet();
/** @type {WeakSet<Element>} */
const listening = new WeakSet();
/** @type {WeakMap<Element, string>} */
const frameIDs = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const frameOwners = new Map();

/** @param {Element} element @returns {ShadowRoot | undefined} */
const shadowOf = (element) => openRoot(element) ?? closedRoots.get(element);

/** @param {Element} element @returns {Node[]} */
function drawnChildren(element) {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (!children.length) for (let child = firstChild(shadowOf(element) ?? element); child; child = nextSibling(child)) children.push(child);
  children.forEach(naturalise);
  if (element instanceof HTMLDetailsElement && !element.open) return children.filter((child) => child instanceof Element && tagOf(child) === "summary");
  return children;
}

/** @param {Element} element @returns {Element | null} */
function drawnParent(element) {
  const parent = slotOf(element) ?? parentNode(element);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/**
 * Visits every element in order, shadow trees included, without recursion.
 * @param {(node: Node) => void} visit @param {boolean} [textsToo]
 */
function everyNode(visit, textsToo) {
  const kinds = NodeFilter.SHOW_ELEMENT | (textsToo ? NodeFilter.SHOW_TEXT : 0);
  const walkers = [document.createTreeWalker(document, kinds)];
  while (walkers.length) {
    const node = walkers[walkers.length - 1].nextNode();
    if (!node) {
      walkers.pop();
      continue;
    }
    naturalise(node);
    visit(node);
    const shadow = node instanceof Element && shadowOf(node);
    if (shadow) walkers.push(document.createTreeWalker(shadow, kinds));
  }
}

/** Tells this document from any other that the frame has had or will have. */
const token = crypto.getRandomValues(new Uint32Array(4)).join("-");
/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const numbered = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ number) => numbered.delete(number));
let lastNumber = 0;

/** @param {Element} element */
function numberOf(element) {
  let number = numbers.get(element);
  if (!number) {
    numbers.set(element, number = ++lastNumber);
    numbered.set(number, new WeakRef(element));
    collected.register(element, number);
  }
  return number;
}

/** @param {string} documentToken @param {number} number */
function byNumber(documentToken, number) {
  const element = documentToken === token ? numbered.get(number)?.deref() : undefined;
  return element && isConnected(element) && ownerDocument(element) === document ? element : undefined;
}

/** Returns the matches in the document and its shadow trees, or null for a bad selector. @param {string} selector */
function select(selector) {
  try {
    const found = [...document.querySelectorAll(selector)];
    everyNode((node) => {
      if (node instanceof Element) shadowOf(node)?.querySelectorAll(selector).forEach((match) => found.push(match));
    });
    return found;
  } catch {
    return null;
  }
}

/**
 * Takes what only the browser knows of some nodes.
 * @param {string[]} facts for each node: "listener", "root", or the ID of the frame that it holds
 * @param {Node[]} nodes
 */
function learn(facts, nodes) {
  nodes.forEach((node, i) => {
    if (ownerDocument(node) !== document) return;
    naturalise(node);
    if (node instanceof ShadowRoot) {
      closedRoots.set(node.host, node);
    } else if (node instanceof Element && facts[i] === "listener") {
      listening.add(node);
    } else if (node instanceof Element) {
      frameIDs.set(node, facts[i]);
      frameOwners.set(facts[i], new WeakRef(node));
    }
  });
}

/** Returns the elements to ask the browser about, each only once, or nothing. */
function takeSuspectedHosts() {
  const hosts = [...suspectedHosts].filter((host) => !probedHosts.has(host) && !shadowOf(host));
  suspectedHosts.clear();
  hosts.forEach((host) => probedHosts.add(host));
  return hosts.length ? hosts : undefined;
}
