// Run with Node 20 after changing cases.mjs: node testdata/record.mjs
import { writeFileSync } from "node:fs";
import cases from "./cases.mjs";

const rows = [];
for (const source of cases) {
  const outcome = (async () => JSON.stringify(await (0, eval)(source)))();
  rows.push(JSON.stringify([source, await outcome.catch((error) => `throws ${error.name}`)]));
}
writeFileSync(new URL("node.json", import.meta.url), `[\n${rows.join(",\n")}\n]\n`);
