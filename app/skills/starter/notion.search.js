/**
 * Finds pages and data sources by title. input: {query?, type?: "any", "page" or "data_source", limit?: 20 (up to 1000), cursor?}.
 * Returns {results: [{id, type, title, url, edited}], more, cursor}.
 */
/** @requires paging, notion */

takes("query", "type", "limit", "cursor");
const query = textInput("query", "") || undefined, limit = limitInput(20, 1000);
const type = choiceInput("type", ["any", "page", "data_source"]);
const filter = type === "any" ? undefined : { property: "object", value: type };

let note;
const { items, ...end } = await gather(limit, async (start_cursor) => {
  const page = await request("POST", "/v1/search", { body: { query, filter, start_cursor, page_size: Math.min(limit, 100) } });
  if (page.request_status?.type === "incomplete") note = "Notion left some results out: narrow the query.";
  return { items: listIn(page.results, "results"), next: page.has_more && page.next_cursor };
});
const results = items.map((item) => ({ id: item.id, type: item.object, title: titleOf(item), url: item.url, edited: item.last_edited_time }));
return { results, ...end, note };
