/**
 * What a hand-over needs to know of one document, or to do in it.
 * @param {"focus" | "pointer" | "choose"} request
 * @param {string | number} argument for "focus" the text about to be typed, and for "choose" an option's number
 */
(request, argument) => {
  const maxOptions = 1000, maxText = 4096;
  /** @type {{numbers: WeakMap<Element, number>, count: number, secret: WeakSet<Element>, select?: HTMLSelectElement, options?: HTMLOptionElement[]}} */
  const known = (globalThis.handOver ??= { numbers: new WeakMap(), count: 0, secret: new WeakSet() });
  const secretWords = /passw|passcode|passphrase|pwd|secret|one-time|otp|2fa|mfa|cvv|cvc|cc-csc|cc-number|token|парол|(verif|secur|auth|sms|confirm|recover|backup|access)\w*.?code|^\W*code\d*(\W|$)|(^|[^a-z])(pin|pass)([^a-z]|$)|(^|\s)код/i;

  /** @type {(field: HTMLInputElement | HTMLTextAreaElement) => boolean} */
  const isSecret = (field) =>
    known.secret.has(field) || field.type === "password" || field.maxLength === 1 ||
    (getComputedStyle(field).webkitTextSecurity ?? "none") !== "none" ||
    [field.autocomplete, field.name, field.id, field.placeholder, field.ariaLabel, field.labels?.[0]?.textContent]
      .some((text) => secretWords.test((text ?? "").slice(0, 200)));

  /** A "show password" button must not make a password field an ordinary one. */
  const notePasswords = (/** @type {Document | ShadowRoot} */ root) => {
    for (const field of root.querySelectorAll("input[type=password]")) known.secret.add(field);
  };

  const focus = () => {
    let field = document.activeElement;
    while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
    if (field?.matches("iframe, frame")) return { within: true };
    if (!field?.matches("input, textarea")) {
      // The field may be in a closed shadow tree, where its kind cannot be seen.
      const opaque = field && field !== document.body && !field.isContentEditable && !field.matches("a, button, select");
      return opaque ? { found: true, secret: true } : {};
    }
    if (!isSecret(field)) return { found: true };
    known.secret.add(field);
    if (!known.numbers.has(field)) known.numbers.set(field, ++known.count);
    const { value } = field, start = field.selectionStart ?? value.length, end = field.selectionEnd ?? value.length;
    const limit = field.maxLength > 0 ? field.maxLength : maxText;
    const next = (argument ? value.slice(0, start) + argument + value.slice(end) : value).slice(0, Math.min(limit, maxText));
    return { found: true, secret: true, number: known.numbers.get(field), value: next, full: limit > 1 && next.length >= limit };
  };

  const pointer = () => {
    /** @type {Element[]} */
    const under = [];
    for (let root = document; root; root = under.at(-1).shadowRoot) {
      notePasswords(root);
      const hovered = root.querySelectorAll(":not(html):hover");
      if (!hovered.length) break;
      under.push(...hovered);
    }
    const select = under.find((e) => e instanceof HTMLSelectElement && !e.multiple && e.size <= 1 && !e.disabled);
    if (!select) return { submits: under.some((e) => e.form && (e.type === "submit" || e.type === "image")) };
    known.select = select;
    known.options = [...select.options].filter((option) => !option.hidden && !option.matches(":disabled")).slice(0, maxOptions);
    return { options: known.options.map((option) => option.label.slice(0, 200)) };
  };

  const choose = () => {
    const option = known.options?.[argument];
    if (!option) return;
    known.select.focus();
    option.selected = true;
    for (const type of ["input", "change"]) known.select.dispatchEvent(new Event(type, { bubbles: true }));
  };

  notePasswords(document);
  return { focus, pointer, choose }[request]();
}
