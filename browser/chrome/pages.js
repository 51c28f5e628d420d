// Runs in each document before the page's scripts. Chrome's settings are what keep
// a page from passkeys and from other programs; this makes the refusal a prompt
// one that leaves the page as it was.
(() => {
  for (const name of globalThis.CredentialsContainer ? ["get", "create"] : []) {
    const original = CredentialsContainer.prototype[name];
    /** @param {CredentialRequestOptions} [options] */
    CredentialsContainer.prototype[name] = function (options) {
      if (!options?.publicKey) return original.call(this, options);
      return Promise.reject(new DOMException("This browser has no passkeys or security keys.", "NotAllowedError"));
    };
  }

  globalThis.navigation?.addEventListener("navigate", (/** @type {NavigateEvent} */ event) => {
    const { protocol } = new URL(event.destination.url);
    if (["http:", "https:", "about:", "blob:", "data:", "javascript:"].includes(protocol)) return;
    event.preventDefault();
    console.error(`A link that starts with ${protocol} is for another program, and was not opened.`);
  });
})();
