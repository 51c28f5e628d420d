// An element's role, name and states, after WAI-ARIA and its mapping for HTML.

/** @param {string} list */
const words = (list) => new Set(list.split(" "));
/** @param {string} list of tag:role, or a tag that is its own role @returns {Map<string, string>} */
const pairs = (list) => new Map(list.split(" ").map((pair) => [pair.split(":")[0], pair.split(":")[1] ?? pair]));

const tagRoles = pairs("article aside:complementary blockquote button caption code datalist:listbox dd:definition del:deletion " +
  "details:group dfn:term dialog dt:term em:emphasis fieldset:group figure h1:heading h2:heading h3:heading h4:heading h5:heading " +
  "h6:heading hr:separator iframe frame:iframe ins:insertion li:listitem main mark math menu:list meter nav:navigation ol:list " +
  "optgroup:group option output:status p:paragraph progress:progressbar search strong sub:subscript sup:superscript svg:img table " +
  "tbody:rowgroup td:cell textarea:textbox tfoot:rowgroup thead:rowgroup time tr:row ul:list canvas video audio");
const inputRoles = pairs("button checkbox file:button image:button number:spinbutton radio range:slider reset:button search:searchbox submit:button");
const controlRoles = words("button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider " +
  "spinbutton switch tab textbox treeitem");
const ariaRoles = new Set([...controlRoles, ...words("alert alertdialog application article banner blockquote caption cell code columnheader " +
  "complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid gridcell group heading " +
  "img insertion list listitem log main mark marquee math menu menubar meter navigation none note paragraph presentation progressbar " +
  "radiogroup region row rowgroup rowheader scrollbar search separator status strong subscript superscript table tablist tabpanel term " +
  "time timer toolbar tooltip tree treegrid")]);
const namedByContent = words("button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio switch tab tooltip treeitem");
const cellRoles = words("cell columnheader gridcell rowheader");
const checkable = words("checkbox menuitemcheckbox menuitemradio radio switch");
const neverDrawn = words("script style noscript template head title desc defs");
const captionTags = pairs("fieldset:legend table:caption figure:figcaption svg:title");
const maxName = 900;

/** @param {Element} element */
function isEditingHost(element) {
  return attribute(element, "contenteditable") !== null && matches(element, ":read-write");
}

/** @param {Element} element @param {string} tag @returns {string} */
function roleOf(element, tag) {
  const given = tagRoles.get(tag) !== "iframe" && attribute(element, "role")?.toLowerCase().split(/\s+/).find((role) => ariaRoles.has(role));
  if (given && given !== "none" && given !== "presentation") return given;
  if (given && !matches(element, "a[href],button,input,select,textarea")) return "generic";
  if (element instanceof HTMLInputElement) return element.list && element.type !== "range" ? "combobox" : inputRoles.get(element.type) ?? "textbox";
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditingHost(element)) return "textbox";
  switch (tag) {
    case "a": case "area": return attribute(element, "href") === null ? "generic" : "link";
    case "img": return attribute(element, "alt") === "" && !attribute(element, "title") ? "generic" : "img";
    case "form": case "section":
      return matches(element, "[aria-label],[aria-labelledby],[title]") ? (tag === "form" ? tag : "region") : "generic";
    case "header": case "footer":
      return element.closest("article,aside,main,nav,section") ? "generic" : tag === "header" ? "banner" : "contentinfo";
    case "th": {
      const scope = attribute(element, "scope") ?? (element.parentElement?.querySelector(":scope>td") ? "row" : "col");
      return scope.startsWith("row") ? "rowheader" : "columnheader";
    }
  }
  return tagRoles.get(tag) ?? "generic";
}

/** Works out names, within one look at the document. */
class Namer {
  /** @param {Survey} secrets */
  constructor(secrets) {
    this.secrets = secrets;
    /** Asking each control for its labels would search the document each time. @type {Map<Node, Map<Element, Element[]>>} */
    this.labels = new Map();
    this.steps = 0;
  }

  /** @param {Element} element @param {string} tag @param {string} role */
  name(element, tag, role) {
    this.steps = 300;
    const root = attribute(element, "aria-labelledby") && rootOf(element);
    const labelledBy = root ? (attribute(element, "aria-labelledby") ?? "").split(/\s+/, 20).map((id) => root.getElementById(id)) : [];
    const name = labelledBy.map((label) => label ? attribute(label, "aria-label") || this.content(label, !Element.prototype.checkVisibility.call(label)) : "").join(" ").trim() ||
      attribute(element, "aria-label")?.trim() || this.native(element, tag).trim() ||
      ((namedByContent.has(role) || tag === "summary") && (this.content(element, false).trim() || generated(element))) ||
      attribute(element, "title") || attribute(element, "placeholder") || attribute(element, "aria-placeholder");
    return name ? squeeze(this.secrets.mask(name).slice(0, maxName)).trim() : "";
  }

  /** @param {Element} element @param {string} tag @returns {string} */
  native(element, tag) {
    if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return attribute(element, "label") ?? "";
    if (tag === "img" || tag === "area") return attribute(element, "alt") ?? "";
    if (captionTags.has(tag)) {
      const caption = element.querySelector(":scope>" + captionTags.get(tag));
      return caption ? this.content(caption, tag === "svg") : "";
    }
    if (!/^(input|select|textarea|button|meter|output|progress)$/.test(tag)) return "";
    const label = this.labelsOf(element).map((each) => this.content(each, false)).join(" ");
    if (label.trim() || !(element instanceof HTMLInputElement) || this.secrets.fields.has(element)) return label;
    switch (element.type) {
      case "button": return element.value;
      case "submit": return element.value || "Submit";
      case "reset": return element.value || "Reset";
      case "image": return element.alt || "Submit";
      case "file": return "Choose File";
    }
    return "";
  }

  /** @param {Element} control */
  labelsOf(control) {
    const root = rootOf(control);
    let labels = this.labels.get(root);
    if (!labels) {
      this.labels.set(root, labels = new Map());
      for (const label of root.querySelectorAll("label")) {
        if (label.control) labels.set(label.control, [...labels.get(label.control)?.slice(0, 9) ?? [], label]);
      }
    }
    return labels.get(control) ?? [];
  }

  /** The text within an element. A field's value is never part of it. @param {Element} element @param {boolean} hiddenToo @returns {string} */
  content(element, hiddenToo) {
    if (isField(element) || this.secrets.fields.has(element)) return "";
    let text = "";
    for (const child of drawnChildren(element)) {
      if (--this.steps < 0 || text.length > maxName) break;
      if (child instanceof Text) text += squeeze((this.secrets.texts.get(child) ?? child.data).slice(0, 4 * maxName));
      if (!(child instanceof Element) || child instanceof HTMLSelectElement) continue;
      const tag = tagOf(child), style = getComputedStyle(child);
      const hidden = style.display === "none" || style.visibility !== "visible" || attribute(child, "aria-hidden") === "true";
      if (neverDrawn.has(tag) || (hidden && !hiddenToo)) continue;
      const gap = style.display === "inline" && tag !== "br" ? "" : " ";
      text += gap + (attribute(child, "aria-label") || (tag === "img" || tag === "svg" ? this.native(child, tag) : this.content(child, hiddenToo))) + gap;
    }
    return text;
  }
}

/** The text that a style sheet puts in an element. @param {Element} element */
function generated(element) {
  return ["::before", "::after"].map((part) => /^"([^"]*)"$/.exec(getComputedStyle(element, part).content)?.[1] ?? "").join("");
}

/** Returns states such as " [checked] [disabled]". No text of the page's is in them. @param {Element} element @param {string} tag @param {string} role */
function statesOf(element, tag, role) {
  let states = "";
  const aria = (/** @type {string} */ name) => attribute(element, "aria-" + name);
  if (checkable.has(role)) {
    const native = element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);
    const checked = native ? (element.indeterminate ? "mixed" : String(element.checked)) : aria("checked");
    states += checked === "true" ? " [checked]" : checked === "mixed" ? " [checked=mixed]" : "";
  }
  if (aria("disabled") === "true" || (controlRoles.has(role) && matches(element, ":disabled"))) states += " [disabled]";
  if (aria("expanded") === "true" || (tag === "summary" && matches(element, "details[open]>*"))) states += " [expanded]";
  if (aria("invalid") === "true") states += " [invalid]";
  const level = parseInt(aria("level") ?? (role === "heading" ? tag.slice(1) : ""));
  if (level > 0 && level < 100) states += ` [level=${level}]`;
  if (role === "button") states += aria("pressed") === "true" ? " [pressed]" : aria("pressed") === "mixed" ? " [pressed=mixed]" : "";
  if (element instanceof HTMLOptionElement ? element.selected : aria("selected") === "true") states += " [selected]";
  return states;
}
