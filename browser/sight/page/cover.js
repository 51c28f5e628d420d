// Taking secrets out of the picture while a screenshot is made.

/** A flat grey box, whatever the value, its length, the selection or the caret. */
const coverStyle = { transition: "none", background: "gray", filter: "contrast(0)", "text-shadow": "none" };
const maxCoverPasses = 100;

class Cover {
  /** @param {Known} known */
  constructor(known) {
    this.known = known;
    /** @type {Map<HTMLElement, () => void>} */
    this.boxes = new Map();
    /** @type {Map<Text, {was: string, shown: string}>} */
    this.texts = new Map();
    this.passes = 0;
    // An observer runs before the next paint, so what the page adds meanwhile is covered in time.
    this.observer = new MutationObserver(() => ++this.passes > maxCoverPasses ? this.observer.disconnect() : this.apply());
    this.apply();
    if (known.theirs?.length || lastValues.size) {
      const options = { subtree: true, childList: true, characterData: true, attributeFilter: ["type", "value", "style"] };
      this.observer.observe(document, options);
      everyNode((node) => {
        const shadow = node instanceof Element && shadowOf(node);
        if (shadow) this.observer.observe(shadow, options);
      });
    }
  }

  /** Reports whether anything was not covered yet. */
  apply() {
    const secrets = survey(this.known);
    let found = secrets.texts.size > 0;
    for (const [text, shown] of secrets.texts) {
      const before = this.texts.get(text);
      this.texts.set(text, { was: before?.shown === text.data ? before.was : text.data, shown });
      text.data = shown;
    }
    const boxes = [...secrets.fields].filter(valueOf);
    for (const element of select("input,[placeholder],img[alt],[label]") ?? []) {
      const drawn = ["placeholder", "alt", "label"].map((name) => attribute(element, name) ?? "").join("\0") + (isField(element) ? element.value : "");
      if (secrets.mask(drawn) !== drawn) boxes.push(element.closest("select") ?? element);
    }
    for (const element of boxes) found = this.blank(element) || found;
    this.observer.takeRecords();
    return found;
  }

  /** Reports whether the element was not blank yet. @param {Element} element */
  blank(element) {
    if (!(element instanceof HTMLElement)) return false;
    const { style } = element, was = style.cssText, hadStyle = element.hasAttribute("style");
    if (this.boxes.has(element) && style.filter === coverStyle.filter) return false;
    for (const [name, value] of Object.entries(coverStyle)) style.setProperty(name, value, "important");
    this.boxes.set(element, () => {
      style.cssText = was;
      if (!hadStyle && element.getAttribute("style") === "") element.removeAttribute("style");
    });
    return true;
  }

  /** Puts the page back, and reports whether the cover held all along. */
  lift() {
    const held = this.passes <= maxCoverPasses && !this.apply();
    this.observer.disconnect();
    for (const [text, { was, shown }] of this.texts) if (text.data === shown) text.data = was;
    for (const restore of this.boxes.values()) restore();
    return held;
  }
}

/** @type {Cover | undefined} */
let currentCover;

/** Waits until what has changed is drawn. A frame that is out of sight is never drawn. @returns {Promise<unknown>} */
function drawn() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    setTimeout(resolve, 2000);
  });
}

/** @param {Known} known */
async function cover(known) {
  uncover();
  currentCover = new Cover(known);
  if (window !== top && currentCover.boxes.size + currentCover.texts.size) await drawn();
}

/** Blanks a frame that cannot cover itself, and reports whether it did. @param {string} frameID */
async function coverFrame(frameID) {
  const owner = frameOwners.get(frameID)?.deref();
  if (!owner || !currentCover) return false;
  currentCover.blank(owner);
  if (window !== top) await drawn();
  return true;
}

function uncover() {
  const lifted = currentCover;
  currentCover = undefined;
  return lifted?.lift() ?? false;
}

/** Returns where a frame's content starts in this document's viewport. @param {string} frameID */
function frameOrigin(frameID) {
  const owner = frameOwners.get(frameID)?.deref();
  if (!owner) return undefined;
  const { x, y } = boxOf(owner), style = getComputedStyle(owner);
  return { x: x + owner.clientLeft + parseFloat(style.paddingLeft), y: y + owner.clientTop + parseFloat(style.paddingTop) };
}

/** Scrolls to an element, and returns its box. @param {Element} element */
async function reveal(element) {
  Element.prototype.scrollIntoView.call(element, { block: "nearest", inline: "nearest", behavior: "instant" });
  // The frames around this one may be in other processes, and scroll later.
  if (window !== top) await drawn();
  return boxOf(element).toJSON();
}

function viewport() {
  const root = document.scrollingElement ?? document.documentElement;
  return {
    x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ratio: devicePixelRatio,
    pageWidth: Math.max(innerWidth, root?.scrollWidth ?? 0), pageHeight: Math.max(innerHeight, root?.scrollHeight ?? 0),
  };
}
