// Reading the headers of a message as Gmail gives it.

/**
 * @typedef {object} Part
 * @property {string} [partId]
 * @property {string} [mimeType]
 * @property {string} [filename]
 * @property {{name: string, value: string}[]} [headers]
 * @property {{size?: number, data?: string, attachmentId?: string}} [body]
 * @property {Part[]} [parts]
 * @typedef {{id: string, threadId: string, labelIds?: string[], snippet?: string, internalDate?: string, payload: Part}} Message
 */

/** @param {string} key @returns {string} */
function messageIdInput(key) {
  return idInput(key, /^[\w-]+$/, "a message's id, from gmail.search");
}

/** @param {string} id @param {string[]} [headers] to get only these, and no body @returns {Promise<Message>} */
function getMessage(id, headers) {
  const query = { format: headers ? "metadata" : "full", metadataHeaders: headers };
  return request("GET", `/gmail/v1/users/me/messages/${encodeURIComponent(id)}`, { query });
}

/** @param {Part} part @param {string} name @returns {string} */
function rawHeader(part, name) {
  return part.headers?.find((header) => header.name.toLowerCase() === name.toLowerCase())?.value ?? "";
}

/** @param {Part} part @param {string} name @returns {string} */
function header(part, name) {
  return decodeWords(rawHeader(part, name));
}

/** @param {string} value a header, perhaps with RFC 2047's encoded words @returns {string} one line */
function decodeWords(value) {
  return value
    .replace(/\?=\s+=\?/g, "?==?")
    .replace(/=\?([\w-]+)(?:\*[\w-]+)?\?([bq])\?([^?]*)\?=/gi, (word, charset, kind, text) => {
      try {
        const binary = kind.toLowerCase() === "b" ? atob(text)
          : text.replaceAll("_", " ").replace(/=([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
        return new TextDecoder(charset).decode(Uint8Array.fromBase64(btoa(binary)));
      } catch {
        return word;
      }
    })
    .replace(/[\x00-\x20\x7f\x85\u2028\u2029]+/g, " ")
    .trim();
}

/** @param {Message} message */
function summaryOf({ id, threadId, labelIds = [], internalDate, payload }) {
  const date = internalDate ? new Date(Number(internalDate)).toISOString() : null;
  return { id, thread_id: threadId, date, from: header(payload, "From"), to: header(payload, "To"), subject: header(payload, "Subject"), labels: labelIds };
}
