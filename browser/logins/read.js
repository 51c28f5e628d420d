/**
 * Returns an origin's localStorage and IndexedDB as JSON, or "" if it has neither.
 * A record that cannot be written down, such as a key that may not be exported, is
 * left out. So is a database that does not fit: that is a cache, not a login.
 * @param {string} origin
 * @param {number} room how many characters the databases may take
 * @returns {Promise<string>}
 */
async (origin, room) => {
  if (self.origin !== origin) return "";
  /** @type {(request: IDBRequest) => Promise<any>} */
  const done = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  /** @type {(value: any) => [string, any?]} Each value becomes its type and its content. */
  const encode = (value) => {
    if (value === undefined) return ["undefined"];
    if (typeof value === "bigint") return ["BigInt", String(value)];
    if (value === null || typeof value !== "object") return ["plain", value];
    const type = Object.prototype.toString.call(value).slice(8, -1);
    switch (type) {
      case "Date": return [type, value.getTime()];
      case "ArrayBuffer": return [type, [...new Uint8Array(value)]];
      case "Uint8Array": return [type, [...value]];
      case "Array": case "Set": case "Map": return [type, Array.from(value, encode)];
      case "Object": return [type, Object.entries(value).map(encode)];
    }
    throw new TypeError(type);
  };
  /** @type {(store: IDBObjectStore) => Promise<object>} */
  const readStore = async (store) => {
    const maxRecords = 1000;
    const indexes = Array.from(store.indexNames, (name) => {
      const { keyPath, unique, multiEntry } = store.index(name);
      return { name, keyPath, unique, multiEntry };
    });
    const [keys, values] = await Promise.all([done(store.getAllKeys(null, maxRecords + 1)), done(store.getAll(null, maxRecords + 1))]);
    if (keys.length > maxRecords) throw new RangeError(store.name);
    const records = keys.flatMap((key, i) => {
      try { return [[encode(key), encode(values[i])]]; } catch { return []; }
    });
    return { name: store.name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, records };
  };

  const databases = [];
  for (const { name, version } of (await indexedDB.databases()).slice(0, 50)) {
    const db = await done(indexedDB.open(name));
    const stores = await Promise.all(Array.from(db.objectStoreNames, (store) => readStore(db.transaction(store).objectStore(store)))).catch(() => null);
    db.close();
    const size = JSON.stringify(stores).length;
    if (stores && size <= room) {
      room -= size;
      databases.push({ name, version, stores });
    }
  }
  const local = Array.from({ length: localStorage.length }, (_, i) => [localStorage.key(i), localStorage.getItem(localStorage.key(i))]);
  return local.length + databases.length ? JSON.stringify({ local, databases }) : "";
}
