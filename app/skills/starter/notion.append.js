/**
 * Adds Markdown to the end of a page: headings, lists, to-dos, quotes, code, bold, italic and links. A write.
 * input: {page: its id or address, markdown: up to 100 blocks}. Returns {ids: of the new blocks}.
 */
/** @requires notion */

/** @typedef {{type: string} & Record<string, any>} NewBlock */

takes("page", "markdown");
const id = pageInput(), children = blocksOf(textInput("markdown"));
if (children.length === 0) throw new Error("input.markdown is blank");
// More would take several writes, and a refusal between two would leave half a text on the page.
if (children.length > 100) throw new Error(`input.markdown has ${children.length} blocks, and Notion takes 100 at once; append it in parts`);
const added = await request("PATCH", `/v1/blocks/${id}/children`, { body: { children } });
return { ids: (added.results ?? []).map((block) => block.id) };

/** @param {string} markdown @returns {NewBlock[]} one block for each line or fenced code */
function blocksOf(markdown) {
  const lines = markdown.replace(/^\ufeff/, "").split(/\r\n|[\r\n\u2028\u2029]/), blocks = [];
  /** @type {{depth: number, content: any}[]} the list items that an indented line may belong to */
  let open = [];
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i].trim(), depth = lines[i].search(/\S/);
    if (!line) continue;
    const [, fence, language] = /^(`{3,})([^`]*)$/.exec(line) ?? [];
    const code = [];
    while (fence && ++i < lines.length && lines[i].trim() !== fence) code.push(lines[i].slice(Math.min(depth, lines[i].search(/\S|$/))));
    const block = fence ? codeBlock(code.join("\n"), language.trim().toLowerCase()) : lineBlock(line);
    open = open.filter((item) => item.depth < depth).slice(0, 2); // one request may nest only so deep
    (open.length ? (open.at(-1).content.children ??= []) : blocks).push(block);
    if (/list_item|to_do/.test(block.type)) open.push({ depth, content: block[block.type] });
  }
  return blocks;
}

/** @param {string} line @returns {NewBlock} */
function lineBlock(line) {
  if (/^(-{3,}|\*{3,})$/.test(line)) return { type: "divider", divider: {} };
  const [, mark = "", text] = /^(?:(#{1,6}|[-*+] \[[ xX]\]|[-*+]|\d{1,3}[.)]|>)\s+)?(.*)$/.exec(line);
  const block = (type, more) => ({ type, [type]: { rich_text: richText(text), ...more } });
  if (mark.startsWith("#")) return block(`heading_${Math.min(mark.length, 3)}`);
  if (mark.endsWith("]")) return block("to_do", { checked: /x/i.test(mark) });
  if (/^\d/.test(mark)) return block("numbered_list_item");
  return block({ "": "paragraph", ">": "quote" }[mark] ?? "bulleted_list_item");
}

/** @param {string} code @param {string} name @returns {NewBlock} Notion refuses a language that it does not know. */
function codeBlock(code, name) {
  const known = "bash c c++ css diff go html java javascript json markdown php python ruby rust shell sql typescript xml yaml".split(" ");
  const language = { js: "javascript", ts: "typescript", py: "python", sh: "shell" }[name] ?? name;
  return { type: "code", code: { rich_text: pieces(code), language: known.includes(language) ? language : "plain text" } };
}

/** @param {string} text @returns {object[]} */
function richText(text) {
  const marked = /(`[^`]+`|\*\*[^*\s][^*]*\*\*|\B\*[^*\s][^*]*\*\B|~~[^~]+~~|\[[^[\]]+\]\(https?:\/\/(?:[^\s()]|\([^\s()]*\))+\))/;
  return text.split(marked).flatMap((part, i) => {
    if (i % 2 === 0) return pieces(part);
    const [, label, url] = /^\[([^\]]+)\]\((.*)\)$/.exec(part) ?? [];
    if (url) return pieces(label, undefined, { url });
    const [mark, style] = [["`", "code"], ["**", "bold"], ["*", "italic"], ["~~", "strikethrough"]].find(([start]) => part.startsWith(start));
    return pieces(part.slice(mark.length, -mark.length), { [style]: true });
  });
}

/** @param {string} text @param {object} [annotations] @param {{url: string}} [link] @returns {object[]} within Notion's 2,000 characters each */
function pieces(text, annotations, link) {
  const all = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = start + 2000 - Number(text.codePointAt(start + 1999) > 0xffff);
    all.push({ type: "text", text: { content: text.slice(start, end), link }, annotations });
  }
  return all;
}
