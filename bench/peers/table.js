"use strict";
const fs = require("node:fs/promises");
const serve = require("./serve.js");

const AsyncFunction = (async () => {}).constructor;

/**
 * Reads a CSV file the quickest plain way: it knows the encoding, the delimiter
 * and the header's line, and that no cell is quoted.
 * @param {string} path
 * @returns {Promise<Record<string, string>[]>}
 */
async function table(path) {
  const lines = (await fs.readFile(path, "utf8")).trimEnd().split("\n");
  const names = lines[0].split(",");
  return lines.slice(1).map((line) => {
    const cells = line.split(",");
    /** @type {Record<string, string>} */
    const row = {};
    for (let i = 0; i < names.length; i++) row[names[i]] = cells[i];
    return row;
  });
}

/** @type {((input: unknown, api: unknown) => Promise<number>) | undefined} */
let script;

/**
 * Runs the script that Gatehouse runs. It is compiled once, so that what V8 has optimised is kept.
 * @param {{code: string, input: unknown}} params
 */
async function measure({ code, input }) {
  script ??= AsyncFunction("input", "api", code);
  const began = performance.now();
  const result = await script(input, { files: { table } });
  return { seconds: (performance.now() - began) / 1000, result };
}

serve(measure);
