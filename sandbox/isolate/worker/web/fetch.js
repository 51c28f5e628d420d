// Request and Response, and the two ends of fetch that are easier to say in JavaScript.

/**
 * @typedef {object} RequestParts
 * @property {string} url left as written, since a service's may be a bare path
 * @property {string} method
 * @property {string} redirect
 * @property {Headers} headers
 * @property {ArrayBuffer | null} body
 * @property {AbortSignal | null} signal
 */

/** @param {string | URL | Request} resource @param {RequestInit | null} [init] @returns {RequestParts} */
function describeRequest(resource, init) {
  const base = resource instanceof Request ? resource : undefined;
  if (!base && typeof resource !== "string" && !(resource instanceof URL)) {
    throw new TypeError("the URL must be a string, a URL or a Request");
  }
  if (init != null && typeof init !== "object") throw new TypeError("init must be an object, such as { method, headers, body }");
  const method = String(init?.method ?? base?.method ?? "GET").toUpperCase();
  const redirect = init?.redirect ?? base?.redirect ?? "follow";
  const signal = init?.signal ?? base?.signal ?? null;
  const headers = new Headers(init?.headers ?? base?.headers);
  const body = encodeBody(init?.body, headers) ?? (base ? copyBody(base) : null);
  if (!["follow", "manual", "error"].includes(redirect)) throw new TypeError('redirect must be "follow", "manual" or "error"');
  if (signal !== null && !(signal instanceof AbortSignal)) throw new TypeError("signal must be an AbortSignal");
  if (body && (method === "GET" || method === "HEAD")) throw new TypeError(`a ${method} request cannot have a body; set init.method`);
  return { url: String(base?.url ?? resource), method, redirect, headers, body, signal };
}

class Request extends Body {
  /** @param {string | URL | Request} resource @param {RequestInit} [init] */
  constructor(resource, init) {
    const { body, ...parts } = describeRequest(resource, init);
    super(body, parts.headers.get("content-type") ?? "");
    Object.assign(this, parts);
  }

  clone() { return new Request(this); }
  get [Symbol.toStringTag]() { return "Request"; }
}

/** Lets `received` past the checks of Response's constructor. */
const fromNetwork = {};

/**
 * @type {(bytes: ArrayBuffer | null, type: string, headers: string | Headers,
 *   status: number, statusText: string, url: string, redirected: boolean) => Response}
 */
let received;

class Response extends Body {
  /** @type {string | Headers} */
  #headers;

  static {
    received = (bytes, type, headers, status, statusText, url, redirected) => {
      const response = new Response(bytes, fromNetwork, type);
      response.#headers = headers;
      response.status = status;
      response.statusText = statusText;
      response.ok = status >= 200 && status < 300;
      response.url = url;
      response.redirected = redirected;
      return response;
    };
  }

  /** @param {unknown} [body] @param {ResponseInit} [init] @param {string} [type] only with fromNetwork */
  constructor(body, init, type) {
    if (init === fromNetwork) {
      super(body, type);
      return;
    }
    const headers = new Headers(init?.headers);
    const bytes = encodeBody(body, headers);
    return received(bytes, headers.get("content-type") ?? "", headers, Number(init?.status ?? 200), String(init?.statusText ?? ""), "", false);
  }

  /** @param {unknown} value @param {ResponseInit} [init] */
  static json(value, init) {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), init);
  }

  get headers() {
    if (typeof this.#headers === "string") this.#headers = receivedHeaders(this.#headers);
    return this.#headers;
  }

  clone() {
    const headers = new Headers(this.headers);
    return received(copyBody(this), headers.get("content-type") ?? "", headers, this.status, this.statusText, this.url, this.redirected);
  }

  get [Symbol.toStringTag]() { return "Response"; }
}
