/**
 * Orders a report of what advertising cost, and saves it in downloads/ as XLSX. input: {from?, to?: YYYY-MM-DD, the last 7 days by default,
 * report?: "sales-boost", "shows-boost", "shelves" or "banners", business_id?, wait?: 30 seconds, report_id?}.
 * Returns {ready, report_id, file: {path, size, sha256}, or null if there is no data}. If it is not ready, call again with report_id.
 */
/** @requires period, yandex */

const given = takes("from", "to", "report", "business_id", "wait", "report_id");
const wait = given.wait ?? 30;
if (typeof wait !== "number" || wait < 0 || wait > 600) throw new Error("input.wait must be from 0 to 600 seconds");
const report_id = given.report_id == null ? await order() : idInput("report_id", /^[\w-]+$/, "the report_id of an earlier call");

const deadline = Date.now() + wait * 1000;
for (let pause = 500; ; pause = Math.min(2 * pause, 10000)) {
  const { result = {} } = await request("GET", `/v2/reports/info/${encodeURIComponent(report_id)}`);
  if (result.subStatus === "NO_DATA") return { ready: true, report_id, file: null };
  if (result.status === "DONE" && result.file) return { ready: true, report_id, file: await save(result.file) };
  if (result.status !== "PENDING" && result.status !== "PROCESSING") {
    throw new Error(`${account()} made no report (${result.subStatus ?? result.status}); try a shorter period`);
  }
  if (Date.now() + pause > deadline) return { ready: false, report_id };
  await new Promise((resolve) => setTimeout(resolve, pause));
}

/** @returns {Promise<string>} the new report's id */
async function order() {
  const byClicks = { attributionType: "CLICKS" };
  const reports = {
    "sales-boost": ["boost-consolidated"], "shows-boost": ["shows-boost", byClicks], shelves: ["shelf-statistics", byClicks], banners: ["banners-statistics"],
  };
  const [name, more] = reports[choiceInput("report", Object.keys(reports))], { from, to } = periodInput();
  const body = { businessId: BigInt(await businessInput()), dateFrom: from, dateTo: to, ...more };
  const { result } = await request("POST", `/v2/reports/${name}/generate`, { query: { format: "FILE" }, body });
  if (!result?.reportId) throw new Error(`${account()} answered without a report's id; its API may have changed`);
  return result.reportId;
}

/** @param {string} link on a storage host, which gets no credential @returns {Promise<{path: string, size: number, sha256: string}>} */
async function save(link) {
  console.log(`To get this report again without ordering it, give report_id ${report_id}.`);
  const reply = await api.fetch(link);
  if (!reply.ok) throw new Error(`the report's link answered with status ${reply.status}; call again with report_id for a new link`);
  return api.tool("file_save_download", { name: `spend-${report_id}.xlsx`, base64: new Uint8Array(await reply.arrayBuffer()).toBase64() });
}
