"use strict";
const readline = require("node:readline");

/**
 * Answers each JSON-RPC request on stdin with one measurement.
 * @param {(params: any) => Promise<{seconds: number, result: number}>} measure
 */
module.exports = async function serve(measure) {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { id, params } = JSON.parse(line);
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await measure(params) }));
  }
  process.exit(0);
};
