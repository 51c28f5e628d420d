/**
 * Searches mail. input: {query?: as in Gmail's search box, limit?: 20 (up to 200), cursor?}.
 * Returns {messages: [{id, thread_id, date, from, to, subject, labels, snippet}], more, cursor}.
 */
/** @requires paging, mail-headers, html */

takes("query", "limit", "cursor");
const q = textInput("query", ""), limit = limitInput(20, 200);
const { items, ...end } = await gather(limit, async (pageToken) => {
  const page = await request("GET", "/gmail/v1/users/me/messages", { query: { q, maxResults: limit, pageToken } });
  return { items: page.messages ?? [], next: page.nextPageToken };
});

// The list has only ids. Gmail refuses an account that asks for many messages at once.
const messages = [], atOnce = 10;
for (let i = 0; i < items.length; i += atOnce) {
  const found = await Promise.all(items.slice(i, i + atOnce).map(({ id }) => getMessage(id, ["From", "To", "Subject"])));
  messages.push(...found.map((message) => ({ ...summaryOf(message), snippet: decodeEntities(message.snippet ?? "") })));
}
return { messages, ...end };
