// Building a plain-text message. No text from the input, or from a message that
// is answered, reaches a header unless it was checked or encoded.

/**
 * @typedef {object} Letter
 * @property {string | string[]} [to]
 * @property {string | string[]} [cc]
 * @property {string | string[]} [bcc]
 * @property {string} [subject]
 * @property {string} text
 * @property {string} [reply_to] the id of the message that it answers
 */

/** @param {string} text @param {string} what @returns {string} */
function oneLine(text, what) {
  if (/[\x00-\x1f\x7f\x85\u2028\u2029]/.test(text)) throw new Error(`${what} may not hold a line break or other control character`);
  return text;
}

/** @param {string} text @returns {boolean} whether it can stand in a header as it is, and be read back the same */
function isPlain(text) {
  return /^[ -~]{0,900}$/.test(text) && !text.includes("=?");
}

/** @param {string} text @returns {string} RFC 2047's encoded words, one a line, each of whole characters */
function encodeWords(text) {
  const bytes = new TextEncoder().encode(text), words = [];
  for (let start = 0, end; start < bytes.length; start = end) {
    end = Math.min(start + 39, bytes.length);
    while ((bytes[end] & 0xc0) === 0x80) end--;
    words.push(`=?UTF-8?B?${bytes.slice(start, end).toBase64()}?=`);
  }
  return words.join("\r\n ");
}

/** @param {string} text one address, with or without a name @param {string} what @returns {string} */
function mailbox(text, what) {
  const [, given = "", address = text] = /^("(?:[^"\\]|\\.)*"|[^"<>@]*)\s*<([^<>]*)>$/.exec(text) ?? [];
  if (address.length > 254 || !/^[\w.!#$%&'*+/=?^`{|}~-]+@[a-z0-9-]+(\.[a-z0-9-]+)+$/i.test(address) || address.includes("=?")) {
    throw new Error(`${what} has ${JSON.stringify(text.slice(0, 100))}, which is not an address; write ann@example.com or Ann <ann@example.com>, in Latin letters`);
  }
  const name = decodeWords(given.startsWith('"') ? given.slice(1, -1).replace(/\\(.)/g, "$1") : given);
  if (!name) return address;
  return `${isPlain(name) && name.length < 200 ? `"${name.replace(/["\\]/g, "\\$&")}"` : encodeWords(name)} <${address}>`;
}

/** @param {string | string[] | undefined} value @param {string} what @returns {string} the value of an address header */
function mailboxes(value, what) {
  return [value ?? []].flat().flatMap((list) => {
    if (typeof list !== "string") throw new Error(`give ${what} as an address, or an array of them`);
    return (oneLine(list, what).match(/(?:"(?:[^"\\]|\\.)*"|[^,])+/g) ?? []).map((text) => text.trim()).filter(Boolean);
  }).map((text) => mailbox(text, what)).join(",\r\n ");
}

/** @param {string} id @returns {Promise<{threadId: string, to: string, subject: string, parent?: string, references: string[]}>} */
async function replyingTo(id) {
  const { threadId, labelIds, payload } = await getMessage(id, ["From", "To", "Reply-To", "Subject", "Message-ID", "In-Reply-To", "References"]);
  const idsIn = (name) => rawHeader(payload, name).match(/<[!-;=?-~]{1,900}>/g) ?? [];
  const own = idsIn("Message-ID").slice(0, 1), earlier = idsIn("References");
  const to = labelIds?.includes("SENT") ? rawHeader(payload, "To") : rawHeader(payload, "Reply-To") || rawHeader(payload, "From");
  const subject = header(payload, "Subject");
  return {
    threadId, to: to.replace(/\s+/g, " "), subject: /^re:/i.test(subject) ? subject : `Re: ${subject}`,
    parent: own[0], references: [...(earlier.length ? earlier : idsIn("In-Reply-To")), ...own],
  };
}

/** @param {boolean} needsRecipient @returns {Promise<{raw: string, threadId?: string}>} the input as Gmail's Message */
async function compose(needsRecipient) {
  /** @type {Letter} */
  const letter = takes("to", "cc", "bcc", "subject", "text", "reply_to");
  const text = textInput("text").replace(/\r\n|\r|\n/g, "\r\n");
  const original = letter.reply_to == null ? undefined : await replyingTo(messageIdInput("reply_to"));
  const subject = oneLine(textInput("subject", original?.subject), "input.subject");
  const headers = {
    To: letter.to == null ? mailboxes(original?.to, "the message that is answered (give input.to)") : mailboxes(letter.to, "input.to"),
    Cc: mailboxes(letter.cc, "input.cc"),
    Bcc: mailboxes(letter.bcc, "input.bcc"),
    Subject: isPlain(subject) ? subject : encodeWords(subject),
    "In-Reply-To": original?.parent,
    References: original?.references.join("\r\n "),
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "base64",
  };
  if (needsRecipient && !headers.To && !headers.Cc && !headers.Bcc) throw new Error("give input.to: the message has no recipient");
  const head = Object.entries(headers).filter(([, value]) => value).map(([name, value]) => `${name}: ${value}\r\n`).join("");
  const encoder = new TextEncoder(), body = encoder.encode(text).toBase64().replace(/.{1,76}/g, "$&\r\n");
  return { raw: encoder.encode(`${head}\r\n${body}`).toBase64({ alphabet: "base64url" }), threadId: original?.threadId };
}
