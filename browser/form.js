// What a form will send if this button is pressed, or if this field is given a text
// and Enter. FormData would be exact, but tells the page that it was asked.
(/** @type {Element} */ element, /** @type {string | null} */ typed = null) => {
  const control = element.closest("button, input");
  if (!(control instanceof HTMLButtonElement || control instanceof HTMLInputElement) || !control.form) return null;
  // A form's controls shadow its properties by name.
  const ofForm = (/** @type {string} */ name) => Reflect.get(HTMLFormElement.prototype, name, control.form);
  const controls = [...ofForm("elements")];
  const button = typed === null ? control : controls.find((each) => each.type === "submit");
  if (typed === null && control.type !== "submit") return null;
  const setting = (/** @type {string} */ name) => button?.hasAttribute("form" + name) ? button["form" + name] : ofForm(name.toLowerCase());
  const method = setting("Method").toUpperCase(), url = URL.parse(setting("Action"));
  if (!url || (method !== "GET" && (method !== "POST" || setting("Enctype") !== "application/x-www-form-urlencoded"))) return null;

  const pairs = new URLSearchParams();
  const add = (/** @type {string} */ name, /** @type {string} */ value) => pairs.append(name, value.replace(/\r\n?|\n/g, "\r\n"));
  for (const each of controls) {
    if (!each.name || each.matches(":disabled, fieldset, output, object")) continue;
    if (each.type === "file") return null;
    if (each instanceof HTMLSelectElement) [...each.selectedOptions].forEach((option) => option.matches(":disabled") || add(each.name, option.value));
    else if (each === control && typed !== null) add(each.name, typed);
    else if (/^(submit|reset|button)$/.test(each.type) ? each === button : each.checked || !/^(checkbox|radio)$/.test(each.type)) add(each.name, String(each.value));
  }
  const encoded = pairs.toString();
  if (encoded.length + url.href.length > 100000) return null;
  url.hash = "";
  if (method === "GET") url.search = "?" + encoded;
  return { method, url: url.href, body: method === "GET" ? "" : encoded };
}
