/**
 * Sends a plain-text message. A write. input: {to, cc?, bcc?: an address or an array, subject, text,
 * reply_to?: a message's id, which sets the thread and the default to and subject}. Returns {id, thread_id}.
 */
/** @requires mail-headers, mail-compose */

const sent = await request("POST", "/gmail/v1/users/me/messages/send", { body: await compose(true) });
return { id: sent.id, thread_id: sent.threadId };
