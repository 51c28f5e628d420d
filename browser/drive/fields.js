// Readies form fields for input, and sets those that take no keys.

/** @typedef {{problem?: string, refusal?: string, done?: boolean, gone?: boolean}} Verdict */

globalThis.driveFields = (() => {
  const typed = ["text", "search", "url", "tel", "email", "password", "number"];
  /** The fields whose value is picked, each with the form that it takes.
   * @type {Record<string, string>} */
  const picked = {
    date: "2030-12-31", time: "23:59", "datetime-local": "2030-12-31T23:59", month: "2030-12", week: "2030-W52",
    color: "#ff8800", range: "a number within its range and on its step",
  };

  /** The field that an element stands for: itself, a label's control, or the only one inside it.
   * @param {Element} element @returns {Element} */
  function fieldOf(element) {
    if (element instanceof HTMLLabelElement) return element.control ?? element;
    if (element instanceof HTMLElement && element.isContentEditable) return element;
    const inner = (element.shadowRoot ?? element).querySelectorAll("input:not([type=hidden]), textarea, select");
    return inner.length === 1 ? inner[0] : element;
  }

  /** @param {Element} field */
  function announce(field) {
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /** @param {Element} field */
  const takesText = (field) =>
    field instanceof HTMLInputElement ? typed.includes(field.type) :
    field instanceof HTMLTextAreaElement || (field instanceof HTMLElement && field.isContentEditable);

  /** @param {HTMLInputElement} field @param {string} text @returns {Verdict} */
  function pick(field, text) {
    const before = field.value, value = field.type === "color" ? text.trim().toLowerCase() : text.trim();
    field.focus();
    field.value = value;
    const kept = field.type === "range" ? value !== "" && Number(field.value) === Number(value) :
      field.type === "datetime-local" ? !field.value === !value : field.value === value;
    if (!kept) {
      field.value = before;
      return { refusal: `This ${field.type} field does not take that value. Give it as ${picked[field.type]}.` };
    }
    announce(field);
    return { done: true };
  }

  /** @returns {Element | null} */
  function focused() {
    let active = document.activeElement;
    while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
    return active;
  }

  /** On Linux a middle click pastes whatever was last selected in any tab, which may be a part of a
   * secret. No other paste is the browser's own: see clipboard.
   * @param {Event} event */
  function refusePaste(event) {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  const refusePastes = () => addEventListener("paste", refusePaste, { capture: true });
  refusePastes();
  new MutationObserver(refusePastes).observe(document, { childList: true }); // document.open drops listeners

  return {
    /** @param {Element} element @returns {Verdict} */
    takesText: (element) => ({ done: takesText(fieldOf(element)) }),

    /** Focuses a field and selects what it holds, so that typing replaces it.
     * @param {Element} element @param {string} text @returns {Verdict} */
    prepare(element, text) {
      const field = /** @type {HTMLElement} */ (fieldOf(element));
      if (field instanceof HTMLInputElement && field.type in picked) return pick(field, text);
      if (!takesText(field)) {
        return { refusal: "The element is not a field that takes text. Use browser_click, browser_select_option or browser_press_key on it." };
      }
      if (field.matches("input[type=number]") && Number.isNaN(Number(text))) return { refusal: "This field takes only a number, such as 12.5." };
      let host = field;
      while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
      host.focus();
      if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
      else getSelection()?.selectAllChildren(field);
      return /** @type {Document} */ (host.getRootNode()).activeElement === host ? {} : { problem: "does not keep the focus" };
    },

    /** @param {Element} element @param {string[]} values @returns {Verdict} */
    select(element, values) {
      const field = fieldOf(element);
      if (!(field instanceof HTMLSelectElement)) return { refusal: "The element is not a <select>. Click it, and then click the option." };
      if (values.length > 1 && !field.multiple) return { refusal: "This list takes one option. Give one value." };
      /** @param {string} text */
      const plain = (text) => text.trim().replace(/\s+/g, " ");
      const options = [...field.options], chosen = new Set();
      for (const value of values) {
        const option = options.find((o) => o.value === value) ?? options.find((o) => plain(o.label) === plain(value));
        if (!option) {
          const some = options.slice(0, 12).map((o) => JSON.stringify(o.label.slice(0, 200))).join(", ");
          return { problem: `has no such option, among ${some}${options.length > 12 ? " and more" : ""}` };
        }
        if (option.matches(":disabled")) return { problem: "has that option disabled" };
        chosen.add(option);
      }
      field.focus();
      field.selectedIndex = -1;
      for (const option of chosen) option.selected = true;
      announce(field);
      return { done: true };
    },

    /** Says whether a checkbox or a radio button is as wanted.
     * @param {Element} element @param {boolean} want @returns {Verdict} */
    checked(element, want) {
      if (!element.isConnected) return { gone: true };
      const field = element.hasAttribute("aria-checked") ? element : fieldOf(element);
      const native = field.matches("input[type=checkbox], input[type=radio]");
      if (!native && !field.matches("[aria-checked], [role=checkbox], [role=radio], [role=switch]")) {
        return { refusal: "The element is not a checkbox or a radio button. Use browser_click on it." };
      }
      const checked = native ? /** @type {HTMLInputElement} */ (field).checked : field.getAttribute("aria-checked") === "true";
      if (checked && !want && field.matches("input[type=radio], [role=radio]")) {
        return { refusal: "A radio button cannot be unchecked. Check another of its group." };
      }
      return { done: checked === want };
    },

    /** Lets the page handle a copy, cut or paste, and returns what is to be copied.
     * @param {"copy" | "cut" | "paste"} use @param {string} held @param {number} most
     * @returns {{text: string, handled: boolean}} */
    clipboard(use, held, most) {
      const field = focused() ?? document.documentElement, clipboardData = new DataTransfer();
      if (use === "paste") clipboardData.setData("text/plain", held);
      // A part of a secret, pasted elsewhere, would no longer be recognised and masked.
      else if (field.matches("input, textarea") && sight().identify({ theirs: null, typed: null }, field).secret) return { text: "", handled: true };
      const handled = !field.dispatchEvent(new ClipboardEvent(use, { clipboardData, bubbles: true, cancelable: true, composed: true }));
      return { text: (handled ? clipboardData.getData("text/plain") : String(getSelection() ?? "")).slice(0, most), handled };
    },
  };
})();
