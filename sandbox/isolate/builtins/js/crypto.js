/**
 * @typedef {ArrayBuffer | ArrayBufferView} Bytes
 * @param {{fillRandom(view: Bytes): void, digest(name: string, data: Bytes): ArrayBuffer}} host
 */
(function (host) {
  const crypto = {
    /** @type {<T extends ArrayBufferView>(view: T) => T} */
    getRandomValues(view) {
      host.fillRandom(view);
      return view;
    },
    randomUUID() {
      const bytes = crypto.getRandomValues(new Uint8Array(16));
      bytes[6] = (bytes[6] & 0x0f) | 0x40;
      bytes[8] = (bytes[8] & 0x3f) | 0x80;
      const hex = bytes.toHex();
      return [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), hex.slice(20)].join("-");
    },
    subtle: {
      /** @type {(algorithm: string | {name: string}, data: Bytes) => Promise<ArrayBuffer>} */
      async digest(algorithm, data) { return host.digest(`${algorithm?.name ?? algorithm}`, data); },
    },
  };
  return { crypto };
});
