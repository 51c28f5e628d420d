// Waits for a document to stop changing.

globalThis.driveQuiet = (() => {
  const mostTimers = 1200, mostChanging = 500; // milliseconds
  /** Whether the last wait ran out, as it always will on a page with a ticker. */
  let restless = false;
  /** Whether nothing has changed or scrolled since a whole frame went by without a change. */
  let resting = false;
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  const waker = new MutationObserver(wake);

  function wake() {
    resting = false;
    waker.disconnect();
  }

  function rest() {
    resting = true;
    waker.observe(document, everything);
    addEventListener("scroll", wake, { capture: true, passive: true, once: true });
  }

  /** Whether a shadow tree, whose changes are not seen from here, may have a say in an element's place.
   * @param {Element} element */
  function shadowed(element) {
    const around = new Set();
    // A form's control can stand in for its parentElement, and so make a circle.
    for (let /** @type {Element | null} */ step = element; step; step = step.parentElement) {
      if (around.has(step) || step.shadowRoot || String(step.localName).includes("-")) return true;
      around.add(step);
    }
    return element.getRootNode() !== document;
  }

  /** Waits until a frame has been drawn. A document out of view draws none.
   * @returns {Promise<void>} */
  const frame = () => new Promise((resolve) => {
    // Where scripts are off, as in a sandbox, no callback would ever come, and nothing changes.
    if (matchMedia("(scripting: none)").matches) return resolve();
    const fallback = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(fallback);
      setTimeout(resolve);
    });
  });

  /** Asks timers.js whether input has set a timer that is still to fire. */
  const timersPending = () => !dispatchEvent(new Event("TIMERS_EVENT", { cancelable: true }));

  return {
    /** @param {number} count */
    async frames(count) {
      while (count-- > 0) await frame();
    },

    /** Lets an element that is on the move get somewhere else. In a document at rest none is.
     * @param {Element} element */
    async letMove(element) {
      if (!resting || timersPending() || document.getAnimations().length > 0 || shadowed(element)) await frame();
    },

    /** Returns after a frame in which nothing changed, with no short timer to come.
     * @param {boolean} first whether this is the action's first wait, which may be the longest
     * @returns {Promise<boolean>} whether the window has asked to be closed */
    async settle(first) {
      let changed = false;
      const observer = new MutationObserver(() => { changed = true; });
      observer.observe(document, everything);
      const began = performance.now();
      let busy = began;
      for (;;) {
        changed = false;
        const waiting = timersPending();
        await frame();
        const now = performance.now();
        if ((waiting || timersPending()) && now - began < mostTimers) busy = now;
        else if (!changed || now - busy > (restless || !first ? 30 : mostChanging)) break;
      }
      restless = changed;
      observer.disconnect();
      if (!changed) rest();
      return window.closed;
    },
  };
})();
