/**
 * Saves a message's attachment in downloads/, if the policy allows its type and size.
 * input: {id: the message's, part?: from gmail.read, needed if it has several, save_as?: a file name}. Returns {path, size, sha256}.
 */
/** @requires mail-headers, mail-parts */

const given = takes("id", "part", "save_as");
const id = messageIdInput("id");
const all = attachmentsIn((await getMessage(id)).payload);
if (all.length === 0) throw new Error("that message has no attachment");

// Gmail promises that a part's id lasts, and promises no such thing of an attachment's.
const chosen = all.filter((part) => given.part == null || describeAttachment(part).part === String(given.part));
if (chosen.length !== 1) throw new Error(`give input.part as the part of one of these: ${JSON.stringify(all.map(describeAttachment))}`);

const name = textInput("save_as", "") || describeAttachment(chosen[0]).name || "attachment";
return await api.tool("file_save_download", { name, base64: (await bytesOf(id, chosen[0])).toBase64() });
