/**
 * Reads one message as text, and leaves it unread. input: {id: from gmail.search}.
 * Returns {id, thread_id, date, from, to, cc, subject, labels, text, attachments: [{part, name, type, size}]}.
 */
/** @requires mail-headers, mail-parts, html */

takes("id");
const id = messageIdInput("id");
const message = await getMessage(id), { payload } = message;
return {
  ...summaryOf(message),
  cc: header(payload, "Cc"),
  text: await textOf(payload),
  attachments: attachmentsIn(payload).map(describeAttachment),
};

/** @param {Part} part @returns {Promise<string>} */
async function textOf(part) {
  if (isAttachment(part)) return "";
  const type = part.mimeType?.toLowerCase(), parts = part.parts ?? [];
  if (type === "text/plain" || type === "text/html") {
    const text = decodeText(await bytesOf(id, part), rawHeader(part, "Content-Type")).replace(/\r\n?/g, "\n");
    return type === "text/html" ? htmlToText(text) : text.trimEnd();
  }
  if (type === "multipart/alternative") {
    const isText = (choice) => Number(choice.mimeType?.toLowerCase() === "text/plain");
    for (const choice of [...parts].sort((a, b) => isText(b) - isText(a))) {
      const text = await textOf(choice);
      if (text) return text;
    }
    return "";
  }
  return (await Promise.all(parts.map(textOf))).filter(Boolean).join("\n\n");
}

/**
 * Gmail may turn a text into UTF-8 and keep its old label, so the label counts only if the bytes cannot be that.
 * @param {Uint8Array} bytes @param {string} contentType @returns {string}
 */
function decodeText(bytes, contentType) {
  const attempt = (charset, fatal) => {
    try {
      return new TextDecoder(charset, { fatal }).decode(bytes);
    } catch {
      return undefined;
    }
  };
  const utf8 = attempt("utf-8", true);
  // ISO-2022 and UTF-16 can be valid UTF-8, and show themselves by escapes and zeros.
  if (utf8 !== undefined && !/[\x00\x1b]/.test(utf8)) return utf8;
  return attempt(/charset\s*=\s*"?([\w:.-]+)/i.exec(contentType)?.[1] ?? "utf-8", false) ?? utf8 ?? attempt("windows-1252", false);
}
