/**
 * Fills an origin's storage with what read.js returned.
 * @param {string} text
 * @returns {Promise<void>}
 */
async (text) => {
  /** @type {(encoded: [string, any?]) => any} */
  const decode = ([type, content]) => {
    switch (type) {
      case "BigInt": return BigInt(content);
      case "Date": return new Date(content);
      case "ArrayBuffer": return new Uint8Array(content).buffer;
      case "Uint8Array": return new Uint8Array(content);
      case "Array": return content.map(decode);
      case "Set": return new Set(content.map(decode));
      case "Map": return new Map(content.map(decode));
      case "Object": return Object.fromEntries(content.map(decode));
    }
    return content;
  };
  const { local, databases } = JSON.parse(text);
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const { name, version, stores } of databases) {
    await new Promise((resolve, reject) => {
      indexedDB.deleteDatabase(name); // another login may have made it
      const opening = indexedDB.open(name, version);
      opening.onupgradeneeded = () => {
        for (const { name, keyPath, autoIncrement, indexes, records } of stores) {
          const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
          for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
          for (const [key, value] of records) store.put(decode(value), keyPath === null ? decode(key) : undefined);
        }
      };
      opening.onsuccess = () => resolve(opening.result.close());
      opening.onerror = () => reject(opening.error);
    });
  }
}
