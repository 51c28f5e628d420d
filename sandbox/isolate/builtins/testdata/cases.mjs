// Expressions whose value must be what Node gives. record.mjs writes Node's answers to node.json.
const cases = [];
const each = (list, make) => list.forEach((item) => cases.push(make(item)));
const lines = (text) => text.trim().split("\n").map((line) => line.trim());

for (const locale of ["en-US", "en-GB", "en-CA", "sv-SE", "de", "fr", "es", "ru", "ja", "zh"]) {
  each(lines(`
    {}
    {maximumFractionDigits: 2}
    {minimumFractionDigits: 2, useGrouping: false, signDisplay: "exceptZero"}
    {maximumSignificantDigits: 3, minimumSignificantDigits: 2}
    {style: "percent", maximumFractionDigits: 1, signDisplay: "always"}
    {style: "currency", currency: "USD"}
    {style: "currency", currency: "EUR", maximumFractionDigits: 0}
    {style: "currency", currency: "JPY"}
    {style: "currency", currency: "SEK", currencySign: "accounting"}
    {style: "currency", currency: "RUB", currencyDisplay: "narrowSymbol"}
    {style: "currency", currency: "GBP", currencyDisplay: "name"}
    {style: "currency", currency: "USD", notation: "compact"}
    {notation: "compact"}
    {notation: "compact", compactDisplay: "long", maximumFractionDigits: 1}
    {style: "unit", unit: "kilogram", unitDisplay: "long"}
    {style: "unit", unit: "megabyte"}`),
  (o) => `[0, 1, -2.5, 0.0456, 1.005, 1000, 1500, -1234.567, 21000, 999999, 1e6, 1234567.891, 5e9].map((n) => n.toLocaleString("${locale}", ${o}))`);
  const moments = "[Date.UTC(2026, 0, 5, 9, 7, 3, 45), Date.UTC(2026, 6, 23, 16, 45)]";
  each(["toLocaleString", "toLocaleDateString", "toLocaleTimeString"], (m) => `${moments}.map((t) => new Date(t).${m}("${locale}", {timeZone: "Asia/Tokyo"}))`);
  each(lines(`
    dateStyle: "full", timeStyle: "full"
    dateStyle: "medium", timeStyle: "short"
    dateStyle: "short"
    dateStyle: "long", timeStyle: "long"
    year: "numeric", month: "long", day: "numeric", weekday: "long"
    month: "short", day: "numeric"
    month: "long"
    year: "numeric", month: "long"
    weekday: "short"
    weekday: "short", hour: "numeric", minute: "2-digit"
    year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", second: "2-digit", hour12: false
    month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short"
    year: "numeric", month: "long", day: "numeric", hour: "2-digit", minute: "2-digit"
    hour: "2-digit", minute: "2-digit", hour12: true
    hour: "numeric"
    hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3, timeZoneName: "longOffset"`),
  (o) => `${moments}.map(new Intl.DateTimeFormat("${locale}", {timeZone: "Europe/Berlin", ${o}}).format)`);
  each(lines(`
    ["cardinal", "ordinal"].map((type) => [0, 1, 2, 3, 5, 11, 21, 22, 1.5, 1e6].map((n) => new Intl.PluralRules(L, {type}).select(n)).join())
    ["conjunction", "disjunction"].flatMap((type) => [[], ["a"], ["a", "iris"], ["a", "b", "c", "oso"]].map((l) => new Intl.ListFormat(L, {type}).format(l)))
    [-5, -2, -1, 0, 1, 1.5, 21, 1200].map((n) => new Intl.RelativeTimeFormat(L, {numeric: "auto"}).format(n, "days"))
    [-1, -0, 3].map((n) => new Intl.RelativeTimeFormat(L, {style: "short"}).format(n, "hour"))
    "z Z ä a B b A å ö o ñ n nz é e f a10 a2 _x 1".split(" ").sort(new Intl.Collator(L).compare).join(" ")
    [12345678901234567890n.toLocaleString(L), NaN.toLocaleString(L), (-Infinity).toLocaleString(L), (-0).toLocaleString(L), 1e21.toLocaleString(L)]`),
  (line) => line.replace(/\bL\b/g, `"${locale}"`));
}

each(lines(String.raw`
  ["en-IN", "de-CH", "pt-BR", "pl", "es-419", "zh-Hant", "xx", ["xx", "de"], undefined].map((l) => 1234567.5.toLocaleString(l))
  ["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"].map((roundingMode) => [0.25, -0.25, 0.35, 0.004, 9.96].map(new Intl.NumberFormat("en", {roundingMode, maximumFractionDigits: 1}).format).join())
  ["scientific", "engineering"].map((notation) => [0, 12345, 0.00123, 999999].map(new Intl.NumberFormat("en", {notation}).format))
  new Intl.NumberFormat("de", {style: "currency", currency: "eur"}).formatToParts(-1234.5)
  Intl.NumberFormat("en", {minimumIntegerDigits: 2}).format("7.5") + Intl.NumberFormat().format("abc") + Intl.NumberFormat().format(null)
  Object.entries(new Intl.NumberFormat("en-US", {style: "currency", currency: "JPY"}).resolvedOptions()).sort()
  new Intl.DateTimeFormat("en-GB", {timeZone: "America/New_York", dateStyle: "medium", timeStyle: "long"}).formatToParts(0)
  Object.entries(new Intl.DateTimeFormat("en-US", {timeZone: "utc"}).resolvedOptions())
  ["America/New_York", "Asia/Kolkata", "UTC", "Africa/Lagos"].map((timeZone) => new Date(1.78e12).toLocaleString("en-US", {timeZone, timeZoneName: "short"}))
  new Date(0).toLocaleDateString("en-US", {timeZone: "UTC", timeZoneName: "short"})
  new Date(NaN).toLocaleDateString()
  new Intl.DateTimeFormat().format(NaN)
  new Date(0).toLocaleString("en", {timeZone: "Mars/Base"})
  new Date(0).toLocaleString("en", {dateStyle: "short", year: "numeric"})
  (1).toLocaleString("en", {style: "currency"})
  (1).toLocaleString("en", {style: "money"})
  (1).toLocaleString("en", {minimumFractionDigits: 3, maximumFractionDigits: 1})
  (1).toLocaleString("not a tag")
  new Intl.RelativeTimeFormat().format(1, "eon")
  [[1234.5, null, [5678]].toLocaleString("de"), "i".toLocaleUpperCase("tr"), "I".toLocaleLowerCase("tr"), "ß".toLocaleUpperCase()]
  ["f10", "f2", "f0", "f", "F3", "f1.10", "f1.9", "f007", "10", "9"].sort((a, b) => a.localeCompare(b, undefined, {numeric: true}))
  ["base", "accent", "case", "variant"].map((sensitivity) => ["A", "á", "b"].map((s) => "a".localeCompare(s, "en", {sensitivity})))
  [["b", "a", "B", "A"].sort(new Intl.Collator("en", {caseFirst: "upper"}).compare), "a-b".localeCompare("ab", "en", {ignorePunctuation: true})]
  ["яблоко", "Ёж", "ель", "Арбуз", "йод", "иней", "жук"].sort(new Intl.Collator("ru").compare)
  ["da", "nb"].map((l) => ["å", "z", "a", "A", "ø", "æ"].sort(new Intl.Collator(l).compare))
  [["中", "啊", "北", "上"].sort(new Intl.Collator("zh").compare), ["さ", "ア", "か", "あ"].sort(new Intl.Collator("ja").compare)]
  [Intl.getCanonicalLocales(["EN-us", "de"]), Intl.NumberFormat.supportedLocalesOf(["de", "xx"]), Intl.Collator() instanceof Intl.Collator]
  ((u) => ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"].map((p) => u[p]))(new URL("../a b?q=é#h", "HTTPS://u:p@Bücher.example:8443/x/y/z"))
  ((u) => { const p = u.searchParams; p.set("a", "1 2&~*"); p.append("b", 3); const first = u.href; u.search = "?z=9"; u.hash = "x"; u.port = "81"; const z = [...p]; p.delete("z"); u.pathname = "/é"; return [first, z, u, "" + u]; })(new URL("http://a.example/?a=0&c&a=5"))
  ((u) => { u.searchParams.append("x", "1"); u.href = "http://b.example/?y=2"; return [u.href, [...u.searchParams.keys()]]; })(new URL("http://a.example"))
  [URL.canParse("/a"), URL.canParse("/a", "http://a.example"), URL.parse("nope"), URL.canParse("http://a.example", ""), new URL("data:,x").origin]
  new URL("nope")
  [[...new URLSearchParams("?a=%zz&b=%E2%82%AC+x&&=c&d=%ff%4")], new URLSearchParams({a: [1, 2], b: undefined, c: "\ud800"}) + "", new URLSearchParams(new Map([["k", "v"]])).size]
  ((p) => { p.sort(); p.delete("b", "2"); return [p + "", p.has("b", "1"), p.has("q"), p.get("q"), p.getAll("b"), Object.fromEntries(p)]; })(new URLSearchParams("b=2&a=0&b=1"))
  new URLSearchParams([["a"]])
  [[...new TextEncoder().encode("é😀\ud800")], new TextEncoder().encodeInto("a😀b", new Uint8Array(4)), new TextEncoder().encodeInto("a😀b", new Uint8Array(9))]
  [["cp1251", [207, 240, 232]], ["utf-16", [255, 254, 65, 0, 61, 216, 0, 222]], ["utf-16be", [0, 65]], ["utf8", [239, 187, 191, 65, 226, 130, 66]], ["shift_jis", [130, 160]], ["latin1", [233, 129]]].map(([e, b]) => [new TextDecoder(e).encoding, new TextDecoder(e).decode(new Uint8Array(b))])
  ((d) => [d.decode(new Uint8Array([226, 130]), {stream: true}), d.decode(new Uint8Array([172, 239, 191, 189])), d.decode()])(new TextDecoder("utf-8", {fatal: true}))
  [new TextDecoder("utf-8", {ignoreBOM: true}).decode(new Uint8Array([239, 187, 191]).buffer), new TextDecoder().decode(new DataView(new Uint8Array([65, 66, 67]).buffer, 1, 1))]
  new TextDecoder("utf-8", {fatal: true}).decode(new Uint8Array([255]))
  new TextDecoder("utf-16le", {fatal: true}).decode(new Uint8Array([0, 216, 65, 0]))
  new TextDecoder("klingon")
  new TextDecoder().decode("text")
  [btoa("é\0a"), btoa(""), atob(" 6QBh\n"), atob("YQ"), atob("YQ==")]
  btoa("€")
  atob("a-_b")
  atob("YQ=")
  ((a) => { a.self = a; const c = structuredClone(a); return [c !== a, c.self === c, c.d, [...c.m], [...c.s], c.r + "", c.e.name, c.e.cause, [...c.t], c.t.buffer !== a.t.buffer, 1 in c.l]; })({d: new Date(0), m: new Map([[{}, 1]]), s: new Set([2]), r: /a/g, e: new RangeError("x", {cause: 1}), t: new Int16Array([1, -2]), l: [1, , 3]})
  structuredClone(JSON.parse('{"__proto__": {"a": 1}}'))
  structuredClone({f() {}})
  structuredClone(Promise.resolve())
  Promise.all(["SHA-1", "sha-256", {name: "SHA-384"}, "SHA-512"].map(async (a) => btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest(a, new TextEncoder().encode("abc")))))))
  crypto.subtle.digest("MD5", new Uint8Array(1))
  [/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.randomUUID() === crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(8)).some(Boolean)]
  crypto.getRandomValues(new Uint8Array(65537))
  [performance.now() <= performance.now(), Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 6e4, typeof Symbol.dispose, typeof Symbol.asyncDispose]
  JSON.parse('{"b": 1, "2": [1e400, -0, 0.1, 1E2], "b": "\\ud800\\u00e9\\n\\/", "__proto__": null, "\\udc00": "é😀", "": {}}')
  [JSON.parse('"\ud800"').charCodeAt(0), Object.is(JSON.parse("-0"), -0), JSON.parse(" 9007199254740991 "), JSON.parse(null), Object.getPrototypeOf(JSON.parse('{"__proto__": []}')) === Object.prototype]
  JSON.parse('{"a": [1, 2], "b": {"c": 3}, "d": 4}', function (k, v) { return k === "d" ? undefined : typeof v === "number" ? k + v + Array.isArray(this) : v; })
  JSON.parse("\ufeff1")
  JSON.parse(undefined)
  JSON.stringify({a: [undefined, () => 1, NaN, -0, 1e21, Symbol()], b: undefined, c: {}, d: [], e: new Date(0), f: Object("s"), g: Object(1), h: Object(false), m: new Map([[1, 2]]), u: new Uint8Array(1), s: "\u0001\u2028\"\\"}, null, 2)
  [JSON.stringify({b: 1, 1: 2, a: {b: 3, c: 4}}, ["b", "a", 1, "b"], "--"), JSON.stringify({a: 1, b: [2]}, (k, v) => (typeof v === "number" ? k : v)), JSON.stringify([{toJSON: (k) => k}]), JSON.stringify(undefined), JSON.stringify(new Proxy([1], {})), JSON.stringify({a: undefined}, null, 1)]
  ((a) => { a.push(a); return JSON.stringify(a); })([])
`), (line) => line);

export default cases;
