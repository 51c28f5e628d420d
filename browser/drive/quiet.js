// Waits for a document to stop changing.

globalThis.driveQuiet = (() => {
  const mostTimers = 1200, mostChanging = 500; // milliseconds
  /** Whether the last wait ran out, as it always will on a page with a ticker. */
  let restless = false;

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

    /** Returns after a frame in which nothing changed, with no short timer to come.
     * @param {boolean} first whether this is the action's first wait, which may be the longest
     * @returns {Promise<boolean>} whether the window has asked to be closed */
    async settle(first) {
      let changed = false;
      const observer = new MutationObserver(() => { changed = true; });
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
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
      return window.closed;
    },
  };
})();
