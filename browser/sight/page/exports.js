// What Go calls.

/** @type {Promise<unknown> | undefined} */
let nextChange;

/** Starts to look out for a change. Style sheets and shadow trees change unseen, hence the timer. */
function expectChange() {
  nextChange = new Promise((resolve) => {
    const done = () => resolve(observer.disconnect());
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(done);
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    setTimeout(done, 500);
  });
}

const exported = {
  tree, identify, byNumber, select, learn, takeSuspectedHosts, inventory, reveal, viewport,
  markSecret, secretValues, holdsSecrets, comparesSecret, cover, coverFrame, uncover, frameOrigin, expectChange, changed: () => nextChange,
};
