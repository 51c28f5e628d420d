"use strict";
const ivm = require("isolated-vm");
const serve = require("./serve.js");

/**
 * Runs code in fresh isolates, and gives the mean time and the sum of the results.
 * The synchronous calls are isolated-vm's fastest, and disposal is not timed.
 * @param {{code: string, times: number}} params
 */
async function measure({ code, times }) {
  let milliseconds = 0;
  let result = 0;
  for (let i = 0; i < times; i++) {
    const began = performance.now();
    const isolate = new ivm.Isolate();
    result += isolate.createContextSync().evalClosureSync(code);
    milliseconds += performance.now() - began;
    isolate.dispose();
  }
  return { seconds: milliseconds / 1000 / times, result };
}

serve(measure);
