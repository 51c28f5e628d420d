/**
 * @typedef {ArrayBuffer | ArrayBufferView} Bytes
 * @param {{
 *   encode(text: string): ArrayBuffer,
 *   decoder(label: string, fatal: boolean, ignoreBOM: boolean): {encoding: string, decode(input: Bytes | undefined, stream: boolean): string},
 * }} host
 */
(function (host) {
  class TextEncoder {
    get encoding() { return "utf-8"; }
    encode(text = "") { return new Uint8Array(host.encode(`${text}`)); }

    /** @type {(text: string, into: Uint8Array) => {read: number, written: number}} */
    encodeInto(text, into) {
      const bytes = this.encode(text);
      let written = Math.min(bytes.length, into.length);
      while ((bytes[written] & 0xc0) === 0x80) written--; // never half a character
      into.set(bytes.subarray(0, written));
      return { read: host.decoder("utf-8", false, true).decode(bytes.subarray(0, written), false).length, written };
    }
  }

  class TextDecoder {
    #decoder;

    /** @param {string} [label] @param {{fatal?: boolean, ignoreBOM?: boolean}} [options] */
    constructor(label = "utf-8", options) {
      this.fatal = Boolean(options?.fatal);
      this.ignoreBOM = Boolean(options?.ignoreBOM);
      this.#decoder = host.decoder(`${label}`, this.fatal, this.ignoreBOM);
    }

    get encoding() { return this.#decoder.encoding; }
    /** @type {(input?: Bytes, options?: {stream?: boolean}) => string} */
    decode(input, options) { return this.#decoder.decode(input, Boolean(options?.stream)); }
  }

  return { TextEncoder, TextDecoder };
});
