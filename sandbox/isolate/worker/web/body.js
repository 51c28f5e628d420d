// What Request and Response share. A body is always whole, never a stream.

/**
 * What the worker lends to these files, as `native`.
 * @typedef {object} Native
 * @property {(parts: Iterable<unknown>) => ArrayBuffer} join copies bytes, and anything else as UTF-8 text
 * @property {(bytes: ArrayBuffer | null, contentType: string) => string} text
 * @property {(bytes: ArrayBuffer | null, contentType: string) => unknown} json
 * @property {() => string} boundary
 * @property {(fire: () => void, milliseconds: number) => void} setDeadline
 */

/**
 * Copies a body, and gives the headers its content type if they have none.
 * @param {unknown} body
 * @param {Headers} headers
 * @returns {ArrayBuffer | null}
 */
function encodeBody(body, headers) {
  if (body == null) return null;
  const [bytes, type] = bytesAndType(body);
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return bytes;
}

/** @param {unknown} body @returns {[ArrayBuffer, string]} */
function bytesAndType(body) {
  if (Object(body) !== body) return [native.join([body]), "text/plain;charset=UTF-8"];
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return [native.join([body]), ""];
  if (body instanceof Blob) return [blobBytes(body).slice(0), body.type];
  if (body instanceof FormData) return encodeForm(body);
  if (body instanceof URLSearchParams) return [native.join([body]), "application/x-www-form-urlencoded;charset=UTF-8"];
  throw new TypeError(
    'a body must be a string, bytes, URLSearchParams, FormData or a Blob; for JSON, send JSON.stringify(value) with the header "Content-Type": "application/json"',
  );
}

/** @type {(body: Body) => ArrayBuffer | null} a copy of the bytes, leaving the body unread */
let copyBody;

class Body {
  #bytes;
  #type;
  #used;

  static { copyBody = (body) => body.#unread()?.slice(0) ?? null; }

  /** @param {ArrayBuffer | null} bytes @param {string} type */
  constructor(bytes, type) {
    this.#bytes = bytes;
    this.#type = type;
    this.#used = false;
  }

  #unread() {
    if (this.#used) throw new TypeError("the body has already been read; keep the first result, or clone() before reading");
    return this.#bytes;
  }

  #take() {
    const bytes = this.#unread();
    this.#used = bytes !== null;
    this.#bytes = null;
    return bytes;
  }

  get bodyUsed() { return this.#used; }
  async text() { return native.text(this.#take(), this.#type); }
  async json() { return native.json(this.#take(), this.#type); }
  async arrayBuffer() { return this.#take() ?? new ArrayBuffer(0); }
  async bytes() { return new Uint8Array(this.#take() ?? 0); }
  async blob() { return new Blob([this.#take() ?? ""], { type: this.#type }); }

  /** As much of a stream as reading one takes, with the whole body as its only chunk. */
  get body() {
    if (this.#bytes === null && !this.#used) return null;
    const read = async () => (this.#used ? { done: true, value: undefined } : { done: false, value: new Uint8Array(this.#take()) });
    const cancel = async () => void (await read());
    return {
      cancel,
      getReader: () => ({ read, cancel, releaseLock() {} }),
      [Symbol.asyncIterator ?? Symbol.for("Symbol.asyncIterator")]: () => ({ next: read }),
    };
  }
}
