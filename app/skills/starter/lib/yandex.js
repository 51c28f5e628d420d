// What the Yandex Market skills share.

/** @returns {Promise<string>} input.business_id, or else the one business that the key is for */
async function businessInput() {
  if (input?.business_id != null) return idInput("business_id", /^\d+$/, "a whole number");
  const { campaigns } = await request("GET", "/v2/campaigns", { query: { limit: 100 } });
  const ids = [...new Set(listIn(campaigns, "shops").flatMap((shop) => (shop.business ? [String(shop.business.id)] : [])))];
  if (ids.length !== 1 || !/^\d+$/.test(ids[0])) throw new Error(`give input.business_id; the key's shops belong to: ${ids.join(", ") || "none"}`);
  return ids[0];
}
