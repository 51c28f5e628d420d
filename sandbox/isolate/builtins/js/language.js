/** @param {{kind(value: object): string}} host */
(function (host) {
  const errors = { Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

  /** @type {(what: string) => never} */
  function refuse(what) {
    throw Object.assign(new Error(`${what} could not be cloned`), { name: "DataCloneError" });
  }

  /** @type {(value: any, kind: string, clone: (value: any) => any) => object} A copy that still lacks the members. */
  function shell(value, kind, clone) {
    if (ArrayBuffer.isView(value)) {
      return new globalThis[value[Symbol.toStringTag]](clone(value.buffer), value.byteOffset, value.length ?? value.byteLength);
    }
    switch (kind) {
      case "Array": return new Array(value.length);
      case "Map": return new Map();
      case "Set": return new Set();
      case "Date": return new Date(value.getTime());
      case "RegExp": return new RegExp(value.source, value.flags);
      case "ArrayBuffer": return value.slice(0);
      case "Boolean": case "Number": case "String": case "BigInt": return Object(value.valueOf());
      case "Error": return new (Object.hasOwn(errors, value.name) ? errors[value.name] : Error)(value.message);
    }
    return kind !== "Object" || value instanceof WeakMap || value instanceof WeakSet ? refuse(`A ${value.constructor?.name ?? kind}`) : {};
  }

  /** @type {<T>(value: T) => T} */
  function structuredClone(value) {
    const copies = new Map();
    /** @type {[any, any, string][]} A queue, since recursion would limit the depth. */
    const unfilled = [];
    const clone = (item) => {
      if (typeof item === "function" || typeof item === "symbol") refuse(`A ${typeof item}`);
      if (typeof item !== "object" || item === null) return item;
      if (!copies.has(item)) {
        const kind = host.kind(item);
        copies.set(item, shell(item, kind, clone));
        unfilled.push([item, copies.get(item), kind]);
      }
      return copies.get(item);
    };
    const result = clone(value);
    while (unfilled.length > 0) {
      const [from, to, kind] = unfilled.pop();
      if (kind === "Map") from.forEach((item, key) => to.set(clone(key), clone(item)));
      if (kind === "Set") from.forEach((item) => to.add(clone(item)));
      if (kind === "Error" && "cause" in from) Object.defineProperty(to, "cause", { value: clone(from.cause), writable: true, configurable: true });
      if (kind !== "Object" && kind !== "Array") continue;
      for (const key of Object.keys(from)) {
        if (key === "__proto__") Object.defineProperty(to, key, { value: null, writable: true, enumerable: true, configurable: true });
        to[key] = clone(from[key]);
      }
    }
    return result;
  }

  /** @type {(items: any, map?: (item: any, index: number) => any, self?: unknown) => Promise<any[]>} */
  async function fromAsync(items, map, self) {
    const result = [];
    const iterable = items[Symbol.asyncIterator] || items[Symbol.iterator] ? items : Array.from(items);
    for await (const item of iterable) result.push(map === undefined ? item : await map.call(self, item, result.length));
    return result;
  }

  return { structuredClone, fromAsync };
});
