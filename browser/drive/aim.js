// Finds where the mouse can hit an element.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x?: number, y?: number, problem?: string, gone?: boolean}} Spot */

globalThis.driveAim = (() => {
  /** Each attempt scrolls another way, to get out from under a sticky header or footer.
   * @type {ScrollLogicalPosition[]} */
  const alignments = ["nearest", "center", "end", "start"];
  /** Where in a box to try, as parts of its width and height. */
  const places = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]];

  /** The parent as drawn, through slots and shadow roots.
   * @param {any} node
   * @returns {Node | undefined} */
  const above = (node) => node.assignedSlot ?? node.parentNode ?? (node instanceof ShadowRoot ? node.host : undefined);

  /** @param {Node | null | undefined} node @param {Node} outer */
  function within(node, outer) {
    while (node && node !== outer) node = above(node);
    return node === outer;
  }

  /** What is on top at a point, as the element's own tree sees it.
   * @param {Element} element @param {Point} at */
  function topAt(element, { x, y }) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    let top = root.elementFromPoint(x, y);
    // Slotted text counts as its host's, though it is drawn inside the element.
    if (root instanceof ShadowRoot && top === root.host && root.elementsFromPoint(x, y).includes(element)) return element;
    while (top?.shadowRoot && !within(top, element)) {
      const inner = top.shadowRoot.elementFromPoint(x, y);
      if (!inner || inner === top) break;
      top = inner;
    }
    return top;
  }

  /** @param {Element | null} cover */
  function coveredBy(cover) {
    if (!cover) return "is outside the viewport";
    const named = cover.closest("dialog, [role=dialog], [role=alertdialog]") ?? cover;
    const id = named.id ? ` id=${JSON.stringify(named.id)}` : "";
    const classes = named.getAttribute("class") ? ` class=${JSON.stringify(named.getAttribute("class"))}` : "";
    const text = named.getAttribute("aria-label") ?? (named instanceof HTMLElement ? named.innerText : "");
    // Whole words only, so that a secret is either all there to be masked, or absent.
    const words = text.slice(0, 5000).trim().split(/\s+/, 12).join(" ");
    return `is covered by <${named.localName}${id}${classes}>${words && " " + JSON.stringify(words)}`.slice(0, 20000);
  }

  /** @param {Element} element @returns {DOMRect[]} */
  function boxes(element) {
    const style = getComputedStyle(element);
    if (style.visibility !== "visible" || (style.display !== "contents" && !element.checkVisibility())) return [];
    /** @param {DOMRectList} list */
    const solid = (list) => [...list].filter((box) => box.width > 0 && box.height > 0).slice(0, 10);
    const own = solid(element.getClientRects());
    if (own.length > 0) return own;
    const contents = new Range();
    contents.selectNodeContents(element);
    return style.overflow === "visible" ? solid(contents.getClientRects()) : [];
  }

  /** Whether a cover is only a field's own decoration, such as a floating label.
   * @param {Element} cover @param {Element} field */
  const decorates = (cover, field) =>
    !cover.contains(field) && !!field.parentElement?.parentElement?.contains(cover) &&
    cover.getBoundingClientRect().height <= Math.max(2 * field.getBoundingClientRect().height, 60) &&
    getComputedStyle(cover).position !== "fixed";

  /** @param {Element} element @param {string} need @returns {Spot} */
  function hit(element, need) {
    let problem = "";
    const all = boxes(element);
    for (const box of all) {
      const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left;
      const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top;
      if (width <= 0 || height <= 0) continue;
      for (const [across, down] of places) {
        const at = { x: left + width * across, y: top + height * down };
        const found = topAt(element, at);
        // A link in a label would take the click for itself.
        const stolen = element instanceof HTMLLabelElement && element.contains(found?.closest("a[href]") ?? null);
        if (within(found, element) ? !stolen : found && need === "edit" && decorates(found, element)) return at;
        problem ||= coveredBy(found);
      }
    }
    return { problem: problem || (all.length > 0 ? "is outside the viewport" : "is not visible") };
  }

  /** A frame's content box in its parent's viewport, and its scale.
   * @param {HTMLElement} owner */
  function inside(owner) {
    const box = owner.getBoundingClientRect(), style = getComputedStyle(owner);
    /** offsetWidth is rounded, so a difference under a pixel is no scaling.
     * @param {number} drawn @param {number} laidOut */
    const scale = (drawn, laidOut) => (Math.abs(drawn - laidOut) < 1 ? 1 : drawn / laidOut);
    const scaleX = scale(box.width, owner.offsetWidth), scaleY = scale(box.height, owner.offsetHeight);
    return {
      scaleX, scaleY,
      x: box.left + (owner.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
      y: box.top + (owner.clientTop + parseFloat(style.paddingTop)) * scaleY,
    };
  }

  return {
    /** @param {Element} element @param {"point" | "click" | "edit"} need
     * @param {number} attempt below zero, nothing is scrolled
     * @param {boolean} framed @returns {Spot} */
    locate(element, need, attempt, framed) {
      if (!element.isConnected) return { gone: true };
      if (need !== "point" && (element.matches(":disabled") || element.closest("[aria-disabled=true]"))) return { problem: "is disabled" };
      if (need === "edit" && element.matches("input[readonly], textarea[readonly], [aria-readonly=true]")) return { problem: "is read-only" };
      // A styled checkbox is often hidden, and a person clicks its label.
      const labels = element.matches("input") && need !== "edit" ? (/** @type {HTMLInputElement} */ (element).labels ?? []) : [];
      /** @type {Spot | undefined} */
      let first;
      for (const candidate of [element, ...labels]) {
        let spot = hit(candidate, need);
        // Inside a frame there is no telling whether the frame itself is in view.
        if (attempt >= 0 && (spot.problem || framed)) {
          const block = alignments[attempt % alignments.length];
          candidate.scrollIntoView({ block, inline: block, behavior: "instant" });
          spot = hit(candidate, need);
        }
        if (!spot.problem) return spot;
        first ??= spot;
      }
      return first ?? {};
    },

    /** Turns a point of a frame into one of its parent, if the frame is on top there.
     * @param {HTMLElement} owner @param {Point} inner @returns {Spot} */
    outward(owner, inner) {
      const frame = inside(owner);
      const at = { x: frame.x + inner.x * frame.scaleX, y: frame.y + inner.y * frame.scaleY };
      if (!Number.isFinite(at.x + at.y)) return { problem: "is not visible" };
      const found = topAt(owner, at);
      return found === owner ? at : { problem: coveredBy(found) };
    },

    /** The reverse of outward.
     * @param {HTMLElement} owner @param {Point} at @returns {Point | null} */
    inward(owner, at) {
      if (!owner.isConnected || topAt(owner, at) !== owner) return null;
      const frame = inside(owner);
      return { x: (at.x - frame.x) / frame.scaleX, y: (at.y - frame.y) / frame.scaleY };
    },

    /** Whether the mouse is in this document. In quirks mode a bare :hover matches only links. */
    hovered: () => document.documentElement.matches(":is(:hover)"),
  };
})();
