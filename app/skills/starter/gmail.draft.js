/**
 * Saves a plain-text draft, and sends nothing. A write. input: {to?, cc?, bcc?: an address or an array, subject, text,
 * reply_to?: a message's id, which sets the thread and the default to and subject}. Returns {draft_id, id, thread_id}.
 */
/** @requires mail-headers, mail-compose */

const draft = await request("POST", "/gmail/v1/users/me/drafts", { body: { message: await compose(false) } });
return { draft_id: draft.id, id: draft.message?.id, thread_id: draft.message?.threadId };
