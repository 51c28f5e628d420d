// AbortController, AbortSignal and the error that they give.

class DOMException extends Error {
  /** @param {string} [message] @param {string} [name] */
  constructor(message = "", name = "Error") {
    super(message);
    Object.defineProperty(this, "name", { value: name, writable: true, configurable: true });
  }
}

/** @type {(signal: AbortSignal, reason?: unknown) => void} */
let abortSignal;

class AbortSignal {
  #aborted = false;
  /** @type {unknown} */
  #reason;
  /** @type {Set<Function>} */
  #listeners = new Set();
  /** @type {Function | null} */
  onabort = null;

  static {
    abortSignal = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.#aborted) return;
      signal.#aborted = true;
      signal.#reason = reason;
      const event = { type: "abort", target: signal };
      for (const listener of [...signal.#listeners, signal.onabort]) listener?.call(signal, event);
    };
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal();
    abortSignal(signal, reason);
    return signal;
  }

  /** @param {number} milliseconds */
  static timeout(milliseconds) {
    const signal = new AbortSignal();
    // Made now, so that it carries the script's line.
    const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    native.setDeadline(() => abortSignal(signal, reason), milliseconds);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    const any = new AbortSignal();
    for (const signal of signals) {
      if (signal.aborted) return AbortSignal.abort(signal.reason);
      signal.addEventListener("abort", () => abortSignal(any, signal.reason));
    }
    return any;
  }

  get aborted() { return this.#aborted; }
  get reason() { return this.#reason; }

  throwIfAborted() {
    if (this.#aborted) throw this.#reason;
  }

  /** @param {string} type @param {Function} listener */
  addEventListener(type, listener) {
    if (type === "abort") this.#listeners.add(listener);
  }

  /** @param {string} type @param {Function} listener */
  removeEventListener(type, listener) {
    if (type === "abort") this.#listeners.delete(listener);
  }
}

class AbortController {
  #signal = new AbortSignal();

  get signal() { return this.#signal; }

  /** @param {unknown} [reason] */
  abort(reason) { abortSignal(this.#signal, reason); }
}

/**
 * @param {AbortSignal} signal
 * @param {(reason: unknown) => void} aborted
 * @returns {() => void} stops watching
 */
function watchSignal(signal, aborted) {
  signal.throwIfAborted();
  const listener = () => aborted(signal.reason);
  signal.addEventListener("abort", listener);
  return () => signal.removeEventListener("abort", listener);
}
