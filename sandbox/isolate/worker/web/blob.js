// Blob, File and FormData.

/** @type {(blob: Blob) => ArrayBuffer} the blob's own bytes, not to be handed to a script */
let blobBytes;

class Blob {
  #buffer;
  #type;

  static { blobBytes = (blob) => blob.#buffer; }

  /** @param {Iterable<string | BufferSource | Blob>} [parts] @param {{type?: string}} [options] */
  constructor(parts = [], options) {
    this.#buffer = native.join(Array.from(parts, (part) => (part instanceof Blob ? part.#buffer : part)));
    const type = String(options?.type ?? "");
    this.#type = /^[ -~]*$/.test(type) ? type.toLowerCase() : "";
  }

  get size() { return this.#buffer.byteLength; }
  get type() { return this.#type; }
  async text() { return native.text(this.#buffer, ""); }
  async arrayBuffer() { return this.#buffer.slice(0); }
  async bytes() { return new Uint8Array(this.#buffer.slice(0)); }
  /** @param {number} [start] @param {number} [end] @param {string} [type] */
  slice(start, end, type) { return new Blob([this.#buffer.slice(start, end ?? this.size)], { type }); }
  get [Symbol.toStringTag]() { return "Blob"; }
}

class File extends Blob {
  /**
   * @param {Iterable<string | BufferSource | Blob>} parts
   * @param {string} name
   * @param {{type?: string, lastModified?: number}} [options]
   */
  constructor(parts, name, options) {
    super(parts, options);
    this.name = String(name);
    this.lastModified = options?.lastModified ?? Date.now();
  }
}

class FormData {
  /** @type {[string, string | File][]} */
  #entries = [];

  /** @param {string} name @param {string | Blob} value @param {string} [filename] */
  append(name, value, filename) {
    const stored = value instanceof Blob ? new File([value], filename ?? value.name ?? "blob", { type: value.type }) : String(value);
    this.#entries.push([String(name), stored]);
  }

  /** @param {string} name @param {string | Blob} value @param {string} [filename] */
  set(name, value, filename) {
    const first = this.#entries.findIndex(([key]) => key === String(name));
    this.delete(name);
    this.append(name, value, filename);
    if (first >= 0) this.#entries.splice(first, 0, this.#entries.pop());
  }

  /** @param {string} name */
  delete(name) { this.#entries = this.#entries.filter(([key]) => key !== String(name)); }
  /** @param {string} name */
  getAll(name) { return this.#entries.filter(([key]) => key === String(name)).map(([, value]) => value); }
  /** @param {string} name */
  get(name) { return this.getAll(name)[0] ?? null; }
  /** @param {string} name */
  has(name) { return this.getAll(name).length > 0; }

  keys() { return this.#entries.map(([name]) => name).values(); }
  values() { return this.#entries.map(([, value]) => value).values(); }
  entries() { return this.#entries.map((entry) => [...entry]).values(); }
  [Symbol.iterator]() { return this.entries(); }

  /** @param {(value: string | File, name: string, form: FormData) => void} visit @param {unknown} [self] */
  forEach(visit, self) {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }

  get [Symbol.toStringTag]() { return "FormData"; }
}

/** @param {FormData} form @returns {[ArrayBuffer, string]} the bytes and their content type */
function encodeForm(form) {
  const boundary = native.boundary();
  /** @param {string} text */
  const quote = (text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [];
  for (const [name, value] of form) {
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}`);
    if (typeof value === "string") {
      parts.push("\r\n\r\n", value.replace(/\r\n?|\n/g, "\r\n"), "\r\n");
    } else {
      const type = value.type || "application/octet-stream";
      parts.push(`; filename=${quote(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, blobBytes(value), "\r\n");
    }
  }
  parts.push(`--${boundary}--\r\n`);
  return [native.join(parts), `multipart/form-data; boundary=${boundary}`];
}
