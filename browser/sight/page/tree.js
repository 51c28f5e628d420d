// The tree of what a document shows. Go words it, so nothing here needs escaping.

/**
 * @typedef {object} Shown An element, a text, or a gap. See node in tree.go.
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [states]
 * @property {string} [hints]
 * @property {number} [number]
 * @property {string} [url]
 * @property {string} [placeholder]
 * @property {string} [frame]
 * @property {string} [tag]
 * @property {boolean} [block]
 * @property {boolean} [control]
 * @property {boolean} [unreachable] it gets no ref, since it cannot be acted on
 * @property {string} [text]
 * @property {number} [cut] characters of text that were left out
 * @property {number} [gap] elements that were left out, from the numbered one on
 * @property {Shown[]} [children]
 *
 * @typedef {object} Look
 * @property {Known} known
 * @property {boolean} prose keep the layout of text, and what only the eye is meant to see
 * @property {boolean} boxes
 * @property {boolean} onward the whole document from the target on, in place of the target alone
 * @property {number} alike how many siblings with one tag are shown, or 0 for all
 * @property {number} runBytes how much a run of siblings may take to word, or 0 for any amount
 * @property {number} elements
 * @property {number} characters
 * @property {number} perText
 */

const maxDepth = 300;
const maxMilliseconds = 10000;
/** The last children of a long run are shown too: totals and buttons come there. */
const tail = 3;
/** A run is never cut shorter than this for its size. See minAlike in snapshot.go. */
const minAlike = 10;
const proseTags = words("b strong i em code kbd pre ol");

class Walk {
  /** @param {Look} look @param {Survey} secrets @param {Element | undefined} from */
  constructor(look, secrets, from) {
    this.look = look;
    this.secrets = secrets;
    this.namer = new Namer(secrets);
    this.elements = 0;
    this.characters = 0;
    this.deadline = performance.now() + maxMilliseconds;
    this.late = false;
    this.from = from;
    /** @type {Set<Node>} */
    this.wayDown = new Set();
    for (let step = from ?? null; step; step = drawnParent(step)) this.wayDown.add(step);
    this.active = document.activeElement;
    for (let inner; this.active && (inner = shadowOf(this.active)?.activeElement);) this.active = inner;
  }

  /** How much of the budget is used: 1 is all. */
  used() {
    return this.late ? 1 : Math.max(this.elements / this.look.elements, this.characters / this.look.characters);
  }

  /** @param {Shown[]} into @param {string} text @param {boolean} [verbatim] */
  addText(into, text, verbatim) {
    const last = into[into.length - 1], room = this.look.perText - (last?.text?.length ?? 0);
    const kept = text.slice(0, Math.max(0, room)), cut = text.length - kept.length, shown = verbatim ? kept : squeeze(kept);
    if (shown === " " && !verbatim && last?.text?.endsWith(" ")) return;
    this.characters += shown.length;
    if (last?.text === undefined) into.push({ text: shown });
    else last.text += shown;
    if (cut) into[into.length - 1].cut = (into[into.length - 1].cut ?? 0) + cut;
  }

  /** @param {Shown[]} into @param {Element} element @param {CSSStyleDeclaration} style @param {number} depth @param {boolean} pointer */
  addChildren(into, element, style, depth, pointer) {
    let children = drawnChildren(element);
    if (this.from) children = children.slice(Math.max(0, children.findIndex((child) => this.wayDown.has(child))));
    const visible = style.visibility === "visible", verbatim = this.look.prose && style.whiteSpaceCollapse.startsWith("preserve");
    let remaining = children.reduce((count, child) => count + Number(child instanceof Element), 0);
    /** @type {Map<string, number>} */
    const seen = new Map();
    /** @type {Shown | undefined} */
    let gap;
    const weighed = this.look.runBytes > 0 && remaining > minAlike;
    let bytes = 0;
    for (const child of children) {
      if (visible && !gap && child instanceof Text) this.addText(into, this.secrets.texts.get(child) ?? child.data, verbatim);
      if (!(child instanceof Element)) continue;
      const tag = tagOf(child), count = (seen.get(tag) ?? 0) + 1, used = this.used();
      remaining--;
      if (neverDrawn.has(tag)) continue;
      // Past half of the budget only a sample of each run is taken, so that the page's end is reached.
      const most = used >= 0.5 ? tail : bytes > this.look.runBytes ? minAlike : this.look.alike;
      const repeats = this.look.alike > 0 && count > most && remaining >= tail;
      if (used >= 1 || depth >= maxDepth || repeats) {
        if (!gap) into.push(gap = { gap: 0, number: numberOf(child) });
        gap.gap = (gap.gap ?? 0) + 1;
        continue;
      }
      gap = undefined;
      const start = into.length;
      if (this.addElement(into, child, depth + 1, pointer)) seen.set(tag, count);
      if (weighed) bytes += leastBytes(into.slice(start), 0);
    }
  }

  /**
   * Reports whether the element is drawn.
   * @param {Shown[]} into @param {Element} element @param {number} depth
   * @param {boolean} inPointer whether an ancestor has the pointing cursor
   */
  addElement(into, element, depth, inPointer) {
    if (element === this.from) this.from = undefined;
    const tag = tagOf(element), style = getComputedStyle(element), display = style.display;
    if (display === "none" || isCollapsed(element, style)) return false;
    if (++this.elements % 256 === 0) this.late = performance.now() > this.deadline;
    if (tag === "br") return this.addText(into, this.look.prose ? "\n" : " ", true), true;
    const pointer = style.cursor === "pointer", hints = hintsOf(element, style, pointer && !inPointer);
    if (!this.look.prose && (attribute(element, "inert") !== null || (attribute(element, "aria-hidden") === "true" && !hints))) return false;
    if (style.visibility !== "visible") return this.addChildren(into, element, style, depth, inPointer), true;

    const role = roleOf(element, tag), control = controlRoles.has(role) || tag === "summary";
    const name = this.namer.name(element, tag, role), block = display !== "inline" && display !== "contents";
    const groups = element instanceof HTMLLabelElement && !this.look.prose && element.childElementCount > 0;
    const states = statesOf(element, tag, role) + (element === this.active && tag !== "body" ? " [active]" : "");
    const plain = role === "generic" && !name && !states && !hints && !control && !frameIDs.has(element);
    if (plain && !block && !groups && !(this.look.prose && proseTags.has(tag))) return this.addChildren(into, element, style, depth, pointer), true;

    /** @type {Shown} */
    const shown = { role, name, states, hints: control ? hints.replace(" [clickable]", "") : hints, number: numberOf(element), children: [] };
    this.characters += name.length;
    if (control || hints) shown.control = true;
    if (this.look.prose) Object.assign(shown, { tag, block: block && !display.startsWith("inline") });
    this.describe(shown, element);
    const children = /** @type {Shown[]} */ (shown.children), value = this.valueOf(element, role);
    if (value !== undefined) this.addText(children, value);
    else if (!/^(iframe|video|audio)$/.test(role) && style.contentVisibility !== "hidden") this.addChildren(children, element, style, depth, pointer);
    if (this.look.prose) into.push(shown);
    else into.push(...simplified(shown, plain));
    // What is undefined stays out of the JSON.
    shown.name ||= undefined;
    shown.states ||= undefined;
    shown.hints ||= undefined;
    return true;
  }

  /** @param {Shown} shown @param {Element} element */
  describe(shown, element) {
    const clean = (/** @type {string | null} */ text) => this.secrets.mask(text ?? "").slice(0, 2000);
    if (shown.role === "link") shown.url = clean(this.look.prose && element instanceof HTMLAnchorElement ? element.href : attribute(element, "href"));
    if (isField(element) && element.placeholder && clean(element.placeholder) !== shown.name) shown.placeholder = clean(element.placeholder);
    this.characters += (shown.url?.length ?? 0) + (shown.placeholder?.length ?? 0);
    shown.frame = frameIDs.get(element);
    shown.unreachable = element instanceof HTMLOptionElement && matches(element, "select:not([multiple],[size]) *") || undefined;
    if (this.look.boxes) {
      const { x, y, width, height } = boxOf(element);
      shown.hints += ` [box=${[x, y, width, height].map(Math.round)}]`;
    }
  }

  /** Returns what stands in place of an element's children, if anything does. @param {Element} element @param {string} role */
  valueOf(element, role) {
    if (this.secrets.fields.has(element)) return valueOf(element) ? marker : "";
    if (element instanceof HTMLInputElement && element.type === "file") return this.secrets.mask([...element.files ?? []].map((file) => file.name).join(", "));
    if (isField(element)) return role === "button" || checkable.has(role) ? "" : this.secrets.mask(element.value);
    if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
    const given = /^(slider|spinbutton|progressbar)$/.test(role) && (attribute(element, "aria-valuetext") ?? attribute(element, "aria-valuenow"));
    return given ? this.secrets.mask(given) : undefined;
  }
}

/** A size that the lines for some nodes will not be under. @param {Shown[]} nodes @param {number} depth @returns {number} */
function leastBytes(nodes, depth) {
  const line = 2 * depth + "- \n".length, short = (text = "") => Math.min(text.length, 200);
  let bytes = 0;
  for (const { role, name, hints = "", url, text, unreachable, children = [] } of nodes) {
    if (!role) bytes += short(text?.trim());
    else bytes += line + role.length + short(name) + hints.length + (unreachable ? 0 : " [ref=e00000]".length) + leastBytes(children, depth + 1);
    if (url) bytes += line + "  /url: ".length + short(url);
  }
  return bytes;
}

/** Whether an element is folded shut, as an accordion's panel is. @param {Element} element @param {CSSStyleDeclaration} style */
function isCollapsed(element, style) {
  return style.overflowY === "hidden" && (style.maxHeight === "0px" || /(^|[ ;])height: ?0/.test(attribute(element, "style") ?? "")) && boxOf(element).height === 0;
}

/** How an element can be acted on, beyond what its role says. @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} pointer */
function hintsOf(element, style, pointer) {
  const listens = listening.has(element) && element !== document.body;
  const drags = attribute(element, "draggable") === "true" || (listens && /^(move|grab)$/.test(style.cursor));
  return (pointer ? " [cursor=pointer]" : listens && !drags ? " [clickable]" : "") + (drags ? " [draggable]" : "");
}

/** Returns what stands for an element once that which says nothing is gone. @param {Shown} shown @param {boolean} plain @returns {Shown[]} */
function simplified(shown, plain) {
  let children = (shown.children ?? []).filter((child) => child.text === undefined || (child.text = child.text.replace(/ +/g, " ").trim()) || child.cut);
  if (plain && children.length <= 1 && children[0]?.text === undefined) return children;
  if (!children.length && !shown.name && !shown.control && (shown.role === "img" || shown.role === "paragraph")) return [];
  if (children.length === 1 && children[0].text !== undefined && !children[0].cut) {
    if (!shown.name && cellRoles.has(shown.role ?? "") && children[0].text.length <= maxName) shown.name = children[0].text;
    if (children[0].text === shown.name && !/box$|^spinbutton$/.test(shown.role ?? "")) children = [];
  }
  shown.children = children;
  return [shown];
}

/** Returns JSON, which leaves the page much faster than an object does. @param {Look} look @param {Element} [target] */
function tree(look, target) {
  const secrets = survey(look.known);
  /** @type {Shown[]} */
  const nodes = [];
  const root = (look.onward ? undefined : target) ?? document.body ?? document.documentElement;
  if (root) new Walk(look, secrets, look.onward ? target : undefined).addElement(nodes, root, 0, false);
  return JSON.stringify({ token, nodes, suspects: suspectedHosts.size > 0 });
}

/** Says what an element is, for a message. @param {Known} known @param {Element} element */
function identify(known, element) {
  const secrets = survey(known), tag = tagOf(element), role = roleOf(element, tag), namer = new Namer(secrets);
  const name = namer.name(element, tag, role) || (role === "textbox" || tag === "select" ? "" : squeeze(secrets.mask(namer.content(element, false))).trim());
  return { role, name, secret: secretFields.has(element), field: secrets.mask(attribute(element, "name") ?? "").slice(0, 200) };
}
