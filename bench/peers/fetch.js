"use strict";
const serve = require("./serve.js");

const AsyncFunction = (async () => {}).constructor;

/** @type {((input: unknown) => Promise<number>) | undefined} */
let script;

/**
 * Runs the script that Gatehouse runs, with Node's own fetch. It is compiled
 * once, so that what V8 has optimised is kept.
 * @param {{code: string, input: unknown}} params
 */
async function measure({ code, input }) {
  script ??= AsyncFunction("input", code);
  const began = performance.now();
  const result = await script(input);
  return { seconds: (performance.now() - began) / 1000, result };
}

serve(measure);
