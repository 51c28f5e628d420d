// What the Notion skills share.

/** @typedef {{plain_text: string, type?: string, href?: string | null, annotations?: Record<string, any>}} RichText */

/** @returns {string} the id in input.page, which may be a page's address */
function pageInput() {
  const found = /([0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})\/?$/i;
  const [, path, query = ""] = /^([^?#]*)(\?[^#]*)?/.exec(textInput("page").trim());
  // A page that is open beside a database is named by `p`.
  const id = found.exec(new URLSearchParams(query).get("p") ?? path)?.[1];
  if (!id) throw new Error("give input.page as a page's id or address, from notion.search");
  return id;
}

/** @param {RichText[]} [pieces] @returns {string} */
function plainText(pieces = []) {
  return pieces.map((piece) => piece.plain_text).join("");
}

/** @param {{title?: RichText[], properties?: Record<string, any>}} item a page or a data source @returns {string} */
function titleOf(item) {
  return plainText(item.title ?? Object.values(item.properties ?? {}).find((property) => property.type === "title")?.title);
}
