// Runs in the page's own world, the only one from which its timers can be seen. It
// notes the short ones that input sets off, such as a debounce, so that they can be
// waited for. A page that tampers with it changes only how long it is waited for.

(() => {
  const longest = 500, afterInput = 100; // milliseconds
  const deepest = 3; // a timer that sets a timer, and so on, is a ticker past this
  const now = performance.now.bind(performance), apply = Reflect.apply;
  /** @type {Set<number>} */
  const pending = new Set();
  let inputAt = -Infinity;
  /** @type {Event | undefined} */
  let input;
  // The depth of the timer that is running. It lasts a moment longer, for the promises that it resolves.
  let depth = 0, depthUntil = 0;

  for (const type of ["mouseover", "mousedown", "mouseup", "click", "keydown", "keyup", "input", "change", "drop", "wheel"]) {
    addEventListener(type, (event) => {
      if (now() < depthUntil && !event.isTrusted) return;
      input = event;
      inputAt = now();
      depthUntil = 0;
    }, { capture: true, passive: true });
  }
  addEventListener("TIMERS_EVENT", (event) => {
    if (pending.size > 0) event.preventDefault();
  });

  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(set, self, args) {
      const [callback, delay] = args;
      if (typeof callback !== "function") return apply(set, self, args);
      const own = now() < depthUntil ? depth + 1 : input?.eventPhase || now() - inputAt < afterInput ? 1 : Infinity;
      /** @this {unknown} @param {unknown[]} given */
      args[0] = function (...given) {
        pending.delete(id);
        depth = own;
        depthUntil = Infinity;
        try {
          return apply(callback, this, given);
        } finally {
          depthUntil = now() + 2;
        }
      };
      /** @type {number} */
      const id = apply(set, self, args);
      if (own <= deepest && !(delay > longest)) pending.add(id);
      return id;
    },
  });
  for (const name of /** @type {const} */ (["clearTimeout", "clearInterval"])) {
    globalThis[name] = new Proxy(globalThis[name], {
      apply(clear, self, args) {
        pending.delete(args[0]);
        return apply(clear, self, args);
      },
    });
  }
  // A script can be stopped only at such places as the start of a function. A bare
  // loop of alerts has none, and would run on for thousands more.
  for (const name of /** @type {const} */ (["alert", "confirm", "prompt"])) {
    Reflect.set(globalThis, name, new Proxy(globalThis[name], { apply: (raise, self, args) => apply(raise, self, args) }));
  }
})();
