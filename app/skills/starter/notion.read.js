/**
 * Reads a page as Markdown, with its nested blocks; a page within it is a link.
 * input: {page: its id or address, limit?: 500 blocks (up to 5000), cursor?}. Returns {id, title, url, markdown, more, cursor}.
 */
/** @requires paging, notion */

/**
 * @typedef {{id: string, type: string, has_children?: boolean} & Record<string, any>} Block
 * @typedef {object} Level How far the children of one block have been read.
 * @property {string} id
 * @property {string} indent what their lines begin with
 * @property {string} [at] Notion's cursor of the batch that is being read
 * @property {number} index in that batch
 * @property {number} run how many blocks of the type `last` came in a row
 * @property {string} [last]
 */

takes("page", "limit", "cursor");
const id = pageInput(), limit = limitInput(500, 5000);
/** @type {Level[]} */
const levels = cursorInput((place) => place[0].id === id) ?? [{ id, indent: "", index: 0, run: 0 }];
/** @type {Map<Level, {results: Block[], has_more: boolean, next_cursor: string | null}>} */
const batches = new Map();
const inLists = ["bulleted_list_item", "numbered_list_item", "to_do", "toggle"];

const page = await request("GET", `/v1/pages/${id}`);
const lines = [];
let block;
for (let count = 0; (block = await peek()) && count < limit; count++) take(block);
return { id: page.id, title: titleOf(page), url: page.url, markdown: lines.join("\n"), ...ending(block && levels) };

/** @returns {Promise<Block | undefined>} the next block in reading order, which is in the last level */
async function peek() {
  while (levels.length > 0) {
    const level = levels.at(-1);
    if (!batches.has(level)) {
      const query = { page_size: 100, start_cursor: level.at };
      batches.set(level, await request("GET", `/v1/blocks/${encodeURIComponent(level.id)}/children`, { query }));
    }
    const { results, has_more, next_cursor } = batches.get(level);
    if (level.index < listIn(results, "blocks").length) return results[level.index];
    batches.delete(level);
    if (!has_more) levels.pop();
    else if (!next_cursor || next_cursor === level.at) throw new Error(`${account()} gave the same blocks twice; try again`);
    else Object.assign(level, { at: next_cursor, index: 0 });
  }
}

/** Writes a block's lines, and goes down to its children. @param {Block} block */
function take(block) {
  const level = levels.at(-1), { type } = block;
  Object.assign(level, { index: level.index + 1, run: type === level.last ? level.run + 1 : 1, last: type });
  const [marker, text] = markdownOf(block, level.run);
  const inner = level.indent + (marker === "> " ? marker : " ".repeat(marker.length));
  if (marker || text) {
    const tight = inLists.includes(type) ? level.run > 1 || level.indent : type === "table_row" && level.run > 1;
    if (lines.length > 0 && !tight) lines.push(level.index > 1 ? level.indent.trimEnd() : "");
    lines.push(level.indent + marker + text.split("\n").join(`\n${inner}`));
  }
  if (block.has_children && type !== "child_page" && type !== "child_database") levels.push({ id: block.id, indent: inner, index: 0, run: 0 });
}

/** @param {Block} block @param {number} run its place among like blocks @returns {[marker: string, text: string]} */
function markdownOf({ id, type, [type]: content = {} }, run) {
  const text = styled(content.rich_text);
  const pageLink = (title, target) => `[${title}](https://www.notion.so/${target.replaceAll("-", "")})`;
  switch (type) {
    case "heading_1": case "heading_2": case "heading_3": case "heading_4": return ["", `${"#".repeat(Number(type.at(-1)))} ${text}`];
    case "bulleted_list_item": case "toggle": return ["- ", text];
    case "numbered_list_item": return [`${run}. `, text];
    case "to_do": return ["- ", `[${content.checked ? "x" : " "}] ${text}`];
    case "quote": case "callout": return ["> ", text];
    case "code": return ["", fenced(plainText(content.rich_text), content.language)];
    case "equation": return ["", `$$${content.expression}$$`];
    case "divider": return ["", "---"];
    case "child_page": case "child_database": return ["", pageLink(content.title, id)];
    case "link_to_page": return ["", pageLink("Linked page", content[content.type])];
    case "table_row": {
      const row = (cells) => `| ${cells.join(" | ")} |`;
      const cells = content.cells.map((cell) => styled(cell).replaceAll("|", "\\|").replaceAll("\n", "<br>"));
      return ["", run === 1 ? `${row(cells)}\n${row(cells.map(() => "---"))}` : row(cells)];
    }
    case "table": case "column_list": case "column": case "synced_block": case "tab": case "breadcrumb": case "table_of_contents": return ["", ""];
  }
  const url = content.url ?? content[content.type]?.url;
  if (url) return ["", `${type === "image" ? "!" : ""}[${plainText(content.caption) || content.name || type}](${url})`];
  return ["", content.rich_text ? text : `(${type} block, not shown)`];
}

/** @param {string} code @param {string} language @returns {string} */
function fenced(code, language) {
  let fence = "```";
  while (code.includes(fence)) fence += "`";
  return `${fence}${language === "plain text" ? "" : language}\n${code}\n${fence}`;
}

/** @param {RichText[]} [pieces] @returns {string} */
function styled(pieces = []) {
  return pieces.map(({ plain_text: whole, type, href, annotations = {} }) => {
    const core = whole.trim(); // Markdown's marks must touch the words
    let text = type === "equation" ? `$${core}$` : core;
    for (const [style, mark] of [["code", "`"], ["bold", "**"], ["italic", "*"], ["strikethrough", "~~"]]) {
      if (annotations[style]) text = mark + text + mark;
    }
    return core ? whole.replace(core, () => (href ? `[${text}](${href})` : text)) : whole;
  }).join("");
}
