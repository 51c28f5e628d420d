// Finding a message's attachments and the bytes of its parts.

/** @param {Part} part @returns {boolean} */
function isAttachment(part) {
  return Boolean(part.filename) || /^\s*attachment/i.test(rawHeader(part, "Content-Disposition"));
}

/** @param {Part} part @returns {Part[]} */
function attachmentsIn(part) {
  const hasBytes = part.body?.attachmentId || !part.parts?.length;
  return isAttachment(part) && hasBytes ? [part] : (part.parts ?? []).flatMap(attachmentsIn);
}

/** @param {Part} part */
function describeAttachment(part) {
  return { part: part.partId ?? "", name: decodeWords(part.filename ?? ""), type: part.mimeType, size: part.body?.size ?? 0 };
}

/** @param {string} id the message's @param {Part} part @returns {Promise<Uint8Array>} Gmail keeps a large part apart, even a text. */
async function bytesOf(id, { body = {} }) {
  const { data = "" } = body.attachmentId
    ? await request("GET", `/gmail/v1/users/me/messages/${id}/attachments/${encodeURIComponent(body.attachmentId)}`)
    : body;
  if (!data && body.size) throw new Error(`${account()} answered without the part's content; try again`);
  return Uint8Array.fromBase64(data, { alphabet: "base64url" });
}
