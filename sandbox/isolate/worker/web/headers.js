// Headers. Which ones a script may send is for the gate to decide.

/** @param {unknown} name */
function headerName(name) {
  const text = String(name);
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(text)) throw new TypeError(`${JSON.stringify(text)} is not a valid header name`);
  return text.toLowerCase();
}

/** @param {unknown} value */
function headerValue(value) {
  const text = String(value).trim();
  if (/[\0\r\n]/.test(text)) throw new TypeError("a header's value cannot hold a line break or a NUL");
  return text;
}

/** @type {(lines: string) => Headers} takes a reply's names and values, each on a line */
let receivedHeaders;

class Headers {
  /** @type {Map<string, string>} */
  #values = new Map();

  static {
    receivedHeaders = (lines) => {
      const headers = new Headers();
      const parts = lines.split("\n");
      for (let i = 0; i + 1 < parts.length; i += 2) headers.#add(parts[i].toLowerCase(), parts[i + 1]);
      return headers;
    };
  }

  /** @param {Iterable<[string, string]> | Record<string, string> | null} [init] */
  constructor(init) {
    if (init == null) return;
    if (typeof init !== "object") throw new TypeError("headers must be an object or a list of [name, value] pairs");
    for (const pair of Symbol.iterator in init ? init : Object.entries(init)) {
      if (typeof pair !== "object" || pair?.length !== 2) throw new TypeError("each header must be a [name, value] pair");
      this.append(pair[0], pair[1]);
    }
  }

  /** @param {string} name @param {string} value */
  #add(name, value) {
    const earlier = this.#values.get(name);
    this.#values.set(name, earlier === undefined ? value : `${earlier}, ${value}`);
  }

  /** @param {string} name @param {string} value */
  append(name, value) { this.#add(headerName(name), headerValue(value)); }
  /** @param {string} name @param {string} value */
  set(name, value) { this.#values.set(headerName(name), headerValue(value)); }
  /** @param {string} name */
  get(name) { return this.#values.get(headerName(name)) ?? null; }
  /** @param {string} name */
  has(name) { return this.#values.has(headerName(name)); }
  /** @param {string} name */
  delete(name) { this.#values.delete(headerName(name)); }
  getSetCookie() { return this.has("set-cookie") ? [this.get("set-cookie")] : []; }

  keys() { return [...this.#values.keys()].sort().values(); }
  values() { return [...this.keys()].map((name) => this.#values.get(name)).values(); }
  entries() { return [...this.keys()].map((name) => [name, this.#values.get(name)]).values(); }
  [Symbol.iterator]() { return this.entries(); }

  /** @param {(value: string, name: string, headers: Headers) => void} visit @param {unknown} [self] */
  forEach(visit, self) {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }

  // Not on the web, where returning the headers gives a useless {}.
  toJSON() { return Object.fromEntries(this); }
  get [Symbol.toStringTag]() { return "Headers"; }
}
