// HTML as the text that a reader would see, with the addresses of its links.

/** @param {string} text @returns {string} */
function decodeEntities(text) {
  const latin1 = ("nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro para " +
    "middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml " +
    "Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave " +
    "aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde " +
    "ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml").split(" ");
  const named = new Map([
    ...latin1.map((name, i) => [name, String.fromCharCode(0xa0 + i)]),
    ...Object.entries({
      nbsp: " ", ensp: " ", emsp: " ", thinsp: " ", shy: "", zwnj: "", zwj: "", amp: "&", lt: "<", gt: ">", quot: '"', apos: "'",
      ndash: "–", mdash: "—", lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”", bdquo: "„", hellip: "…", bull: "•", euro: "€", trade: "™", rarr: "→",
    }),
  ]);
  return text.replace(/&(?:#(\d{1,7})|#x([0-9a-f]{1,6})|(\w{2,8}));/gi, (entity, decimal, hex, name) => {
    if (name) return named.get(name) ?? entity;
    const code = decimal ? Number(decimal) : parseInt(hex, 16);
    return code > 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? String.fromCodePoint(code) : "\ufffd";
  });
}

/** @param {string} html @returns {string} */
function htmlToText(html) {
  // Whatever opens may also end at the text's end, and the one repeated group is bounded, so that no input makes these backtrack far.
  const unseen = /<!--[\s\S]*?(?:-->|$)|<style\b[\s\S]*?(?:<\/style\s*>|$)|<script\b[\s\S]*?(?:<\/script\s*>|$)|<title\b[\s\S]*?(?:<\/title\s*>|$)/gi;
  const tagOrText = /<(\/?)([a-z!?][a-z0-9]*)((?:=\s*"[^"]*"|[^>=]+|=){0,200}[^>]*)>?|[^<]+|</gi;
  const blocks = new Set("p div table tr ul ol dl dt dd h1 h2 h3 h4 h5 h6 blockquote pre hr section article header footer".split(" "));
  let link = "", preformatted = false;
  const text = html.replace(unseen, "").replace(tagOrText, (all, closing, name, attributes) => {
    if (!name) return preformatted ? all : all.replace(/\s+/g, " ");
    name = name.toLowerCase();
    if (name === "pre") preformatted = !closing;
    if (name === "a") {
      const ended = link;
      link = closing ? "" : /\shref\s*=\s*["']?(https?:[^"'\s]+)/i.exec(attributes)?.[1] ?? "";
      return ended && ` (${ended})`;
    }
    if (name === "li") return closing ? "" : "\n- ";
    if (name === "td" || name === "th") return closing ? "\t" : "";
    return name === "br" || blocks.has(name) ? "\n" : "";
  });
  return decodeEntities(text).split("\n").map((line) => line.trim()).join("\n").replace(/\n{3,}/g, "\n\n").trim();
}
