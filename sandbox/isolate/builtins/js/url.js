/**
 * @typedef {{get(part: string): string, set(part: string, value: string): void}} Parsed
 * @param {{
 *   parseURL(input: string, base?: string): Parsed | null,
 *   parseQuery(query: string): [string, string][],
 *   encodeQuery(text: string): string,
 * }} host
 */
(function (host) {
  /** @type {(value: unknown) => string} */
  const text = (value) => `${value}`.toWellFormed();
  /** @type {(input: unknown, base: unknown) => Parsed | null} */
  const parse = (input, base) => (base === undefined ? host.parseURL(text(input)) : host.parseURL(text(input), text(base)));
  /** @type {(input: unknown) => TypeError} */
  const invalid = (input) => Object.assign(new TypeError(`Invalid URL: ${JSON.stringify(text(input).slice(0, 200))}`), { code: "ERR_INVALID_URL" });

  /** @type {(params: URLSearchParams, url: Parsed) => URLSearchParams} Makes params follow url, and url follow params. */
  let attach;
  /** @type {(params: URLSearchParams) => void} Writes changes to the URL only when it is read: a loop of appends stays linear. */
  let flush;
  /** @type {(url: URL) => Parsed} */
  let current;

  class URLSearchParams {
    /** @type {[string, string][]} */
    #pairs = [];
    /** @type {Parsed | undefined} */
    #url;
    #changed = false;

    static {
      attach = (params, url) => {
        params.#url = url;
        params.#pairs = host.parseQuery(url.get("search"));
        return params;
      };
      flush = (params) => {
        if (params.#changed) params.#url.set("search", params.toString());
        params.#changed = false;
      };
    }

    /** @param {string | Iterable<Iterable<unknown>> | Record<string, unknown>} [init] */
    constructor(init) {
      if (typeof init !== "object" || init === null) {
        this.#pairs = host.parseQuery(text(init ?? ""));
        return;
      }
      for (const item of init[Symbol.iterator] ? init : Object.entries(init)) {
        const pair = typeof item === "object" ? [...item] : [];
        if (pair.length !== 2) throw new TypeError("Each query pair must be an iterable [name, value] tuple");
        this.append(pair[0], pair[1]);
      }
    }

    get size() { return this.#pairs.length; }
    get [Symbol.toStringTag]() { return "URLSearchParams"; }

    /** @type {(name: string, value: unknown) => void} */
    append(name, value) {
      this.#pairs.push([text(name), text(value)]);
      this.#changed = true;
    }

    /** @type {(name: string, value?: unknown) => void} */
    delete(name, value) {
      name = text(name);
      this.#pairs = this.#pairs.filter((pair) => pair[0] !== name || (value !== undefined && pair[1] !== text(value)));
      this.#changed = true;
    }

    /** @type {(name: string, value: unknown) => void} */
    set(name, value) {
      name = text(name);
      const first = this.#pairs.findIndex((pair) => pair[0] === name);
      if (first < 0) return this.append(name, value);
      this.delete(name);
      this.#pairs.splice(first, 0, [name, text(value)]);
    }

    sort() {
      this.#pairs.sort((a, b) => (a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : 0));
      this.#changed = true;
    }

    /** @type {(name: string) => string[]} */
    getAll(name) {
      name = text(name);
      return this.#pairs.filter((pair) => pair[0] === name).map((pair) => pair[1]);
    }

    /** @type {(name: string) => string | null} */
    get(name) { return this.getAll(name)[0] ?? null; }
    /** @type {(name: string, value?: unknown) => boolean} */
    has(name, value) { return this.getAll(name).some((found) => value === undefined || found === text(value)); }
    /** @type {(visit: (value: string, name: string, params: URLSearchParams) => void, self?: unknown) => void} */
    forEach(visit, self) { for (const [name, value] of this) visit.call(self, value, name, this); }
    *entries() { for (let i = 0; i < this.#pairs.length; i++) yield this.#pairs[i].slice(); }
    *keys() { for (const pair of this) yield pair[0]; }
    *values() { for (const pair of this) yield pair[1]; }
    [Symbol.iterator]() { return this.entries(); }
    toString() { return this.#pairs.map((pair) => `${host.encodeQuery(pair[0])}=${host.encodeQuery(pair[1])}`).join("&"); }
  }

  class URL {
    /** @type {Parsed} */
    #parsed;
    /** @type {URLSearchParams | undefined} */
    #params;

    static {
      current = (url) => {
        if (url.#params) flush(url.#params);
        return url.#parsed;
      };
      for (const part of ["href", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"]) {
        Object.defineProperty(this.prototype, part, {
          configurable: true,
          enumerable: true,
          get() { return current(this).get(part); },
          set(value) {
            if (part === "href" && !parse(value)) throw invalid(value);
            current(this).set(part, text(value));
            if (this.#params) attach(this.#params, this.#parsed);
          },
        });
      }
    }

    /** @param {string | URL} input @param {string | URL} [base] */
    constructor(input, base) {
      this.#parsed = parse(input, base);
      if (!this.#parsed) throw invalid(input);
    }

    /** @type {(input: string, base?: string) => boolean} */
    static canParse(input, base) { return parse(input, base) !== null; }
    /** @type {(input: string, base?: string) => URL | null} */
    static parse(input, base) { return URL.canParse(input, base) ? new URL(input, base) : null; }

    get origin() {
      const blob = this.protocol === "blob:";
      const url = blob ? URL.parse(this.pathname) : this;
      const schemes = blob ? ["http:", "https:"] : ["http:", "https:", "ws:", "wss:", "ftp:"];
      return schemes.includes(url?.protocol) ? `${url.protocol}//${url.host}` : "null";
    }

    get searchParams() { return (this.#params ??= attach(new URLSearchParams(), this.#parsed)); }
    get [Symbol.toStringTag]() { return "URL"; }
    toString() { return this.href; }
    toJSON() { return this.href; }
  }

  return { URL, URLSearchParams };
});
