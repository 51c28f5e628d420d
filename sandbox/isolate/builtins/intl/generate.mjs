// Writes cldr/<locale>.json.gz: the Unicode CLDR patterns and names that Node's
// Intl uses, as one flat table per locale. In a pattern, {type:text} is a part
// of that type, {n} is the number and {time} is the time of day.
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const locales = `en-US en-GB en-CA en-AU en-IN sv de de-CH fr fr-CA es es-MX ru ja zh zh-TW
  it pt pt-PT nl pl tr uk ko da nb fi cs`.split(/\s+/);
const namedCurrencies = "USD EUR GBP JPY CNY RUB SEK CAD AUD CHF INR BRL MXN KRW PLN UAH TRY NOK DKK KZT".split(" ");
const units = [...Intl.supportedValuesOf("unit"), "kilometer-per-hour", "mile-per-hour", "meter-per-second", "megabit-per-second", "megabyte-per-second"];
const zones = Object.entries({
  America: "New_York Chicago Denver Phoenix Los_Angeles Anchorage Toronto Vancouver Halifax Mexico_City Sao_Paulo",
  Europe: "London Dublin Lisbon Paris Berlin Madrid Rome Amsterdam Brussels Zurich Vienna Stockholm Oslo Copenhagen Warsaw Prague Helsinki Athens Kyiv Moscow",
  Asia: "Tokyo Shanghai Hong_Kong Taipei Seoul Singapore Kolkata Dubai", Australia: "Sydney Melbourne", Pacific: "Auckland Honolulu",
}).flatMap(([area, cities]) => cities.split(" ").map((city) => `${area}/${city}`));
const widths = ["long", "short", "narrow"];
const digits = ["", "numeric", "2-digit"];
const numberParts = ["integer", "group", "decimal", "fraction"];

/** @type {(...lists: any[][]) => any[][]} Every way to pick one item of each list. */
const product = (...lists) => lists.reduce((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
/** @type {(format: any, value: any, type: string) => string | undefined} */
const part = (format, value, type) => format.formatToParts(value).find((p) => p.type === type)?.value;
/** @type {(parts: {type: string, value: string}[]) => string} */
const numberPattern = (parts) => parts
  .map((p) => (numberParts.includes(p.type) ? "{n}" : p.type === "literal" ? p.value : `{${p.type}:${p.value}}`))
  .join("").replace(/(\{n\})+/, "{n}");

/** @type {(locale: string, table: Record<string, string>) => void} */
function numbers(locale, table) {
  const format = (options) => new Intl.NumberFormat(locale, options);
  const rules = new Intl.PluralRules(locale);
  const plural = (key, pattern, samples = [1, 2, 5, 100, 1e6, 2.5]) => {
    const other = pattern(samples.findLast((n) => rules.select(n) === "other"));
    table[`${key}:other`] = other;
    for (const n of samples) if (pattern(n) !== other) table[`${key}:${rules.select(n)}`] = pattern(n);
  };
  table.decimal = part(format(), 1.5, "decimal");
  table.group = part(format(), 1e6, "group");
  table.nan = format().format(NaN);
  table.minimumGrouping = part(format(), 1000, "group") ? "1" : "2";
  table.groupSize = String(format().formatToParts(1e8).filter((p) => p.type === "integer")[1].value.length);
  table.cardinal = rules.resolvedOptions().pluralCategories.join("|");
  table.ordinal = new Intl.PluralRules(locale, { type: "ordinal" }).resolvedOptions().pluralCategories.join("|");
  const dollars = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" };
  const styles = { decimal: {}, percent: { style: "percent" }, standard: dollars, accounting: { ...dollars, currencySign: "accounting" } };
  for (const [[style, options], sign] of product(Object.entries(styles), ["", "+", "-"])) {
    const parts = format({ ...options, signDisplay: sign ? "always" : "auto" }).formatToParts(Number(`${sign}1`));
    table[`number:${style}:${sign}`] = numberPattern(parts);
  }
  for (const currency of Intl.supportedValuesOf("currency")) {
    const standard = format({ style: "currency", currency });
    const symbol = part(standard, 1, "currency");
    const narrow = part(format({ ...dollars, currency }), 1, "currency");
    const fraction = standard.resolvedOptions().maximumFractionDigits;
    if (symbol !== currency) table[`symbol:${currency}`] = symbol;
    if (narrow !== currency) table[`narrowSymbol:${currency}`] = narrow;
    if (fraction !== 2) table[`digits:${currency}`] = String(fraction);
  }
  for (const currency of namedCurrencies) {
    const named = format({ style: "currency", currency, currencyDisplay: "name", minimumFractionDigits: 0, maximumFractionDigits: 1 });
    plural(`name:${currency}`, (n) => numberPattern(named.formatToParts(n)));
  }
  for (const [unit, unitDisplay] of product(units, widths)) {
    const measure = format({ style: "unit", unit, unitDisplay });
    plural(`unit:${unit}:${unitDisplay}`, (n) => numberPattern(measure.formatToParts(n)));
  }
  for (const compactDisplay of ["short", "long"]) {
    const compact = format({ notation: "compact", compactDisplay, useGrouping: false, maximumFractionDigits: 1 });
    for (let magnitude = 3; magnitude <= 14; magnitude++) {
      const key = `compact:${compactDisplay}:${magnitude}`;
      const shift = magnitude + 1 - part(compact, 2 * 10 ** magnitude, "integer").length;
      const pattern = (n) => numberPattern(compact.formatToParts(n * 10 ** shift));
      const least = 10 ** (magnitude - shift);
      table[key] = String(shift);
      plural(key, pattern, [0, 1, 2, 4].map((n) => (least > 1 ? 2 * least : 1) + n).concat(2 * least + 5, 2 * least + 0.5));
      if (least === 1 && !pattern(1).includes("{n}")) { // "mille", but "1,5 millier"
        table[`${key}:1`] = pattern(1);
        table[`${key}:one`] = pattern(1.5);
      }
    }
  }
  for (const [style, unit] of product(widths, "year quarter month week day hour minute second".split(" "))) {
    const [always, auto] = ["always", "auto"].map((numeric) => new Intl.RelativeTimeFormat(locale, { style, numeric }));
    plural(`relative:${style}:${unit}:future`, (n) => numberPattern(always.formatToParts(n, unit)));
    plural(`relative:${style}:${unit}:past`, (n) => numberPattern(always.formatToParts(-n, unit)));
    for (const n of [-2, -1, 0, 1, 2]) {
      if (auto.format(n, unit) !== always.format(n, unit)) table[`relative:${style}:${unit}:${n}`] = auto.format(n, unit);
    }
  }
}

/** @type {(locale: string, table: Record<string, string>) => void} */
function dates(locale, table) {
  const at = (month, day, hour) => Date.UTC(2006, month, day, hour, 8, 9);
  const format = (options) => new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...Object.fromEntries(Object.entries(options).filter(([, v]) => v)) });
  const lists = [];
  const pattern = (options) => {
    const f = format(options);
    const names = (type, length, moment) => {
      const list = Array.from({ length }, (_, i) => part(f, moment(i), type)).join("|");
      if (!lists.includes(list)) table[`names:${lists.push(list) - 1}`] = list;
      return `names:${lists.indexOf(list)}`;
    };
    return f.formatToParts(at(2, 4, 5)).map(({ type, value }) => {
      if (type === "literal") return value;
      if (type === "timeZoneName") return `{${type}:${value === "UTC" ? "short" : "long"}}`;
      if (type === "weekday") return `{${type}:${names(type, 7, (i) => at(0, 1 + i, 5))}}`;
      if (type === "month" && /\D/.test(value)) return `{${type}:${names(type, 12, (i) => at(i, 4, 5))}}`;
      if (type === "hour" || type === "dayPeriod") return `{${type}:${names(type, 24, (i) => at(2, 4, i))}}`;
      return `{${type}:${value.length === 2 ? "2-digit" : "numeric"}}`;
    }).join("");
  };
  const clock = { hour: "numeric", minute: "numeric", second: "numeric" };
  const clockPattern = pattern(clock);
  table.hourCycle = format(clock).resolvedOptions().hourCycle;
  for (const [weekday, year, month, day] of product(["", ...widths], digits, [...digits, ...widths], digits).slice(1)) {
    const key = [weekday, year, month, day].join(":");
    const both = pattern({ weekday, year, month, day, ...clock });
    table[`date:${key}`] = pattern({ weekday, year, month, day });
    table[`both:${key}`] = both.includes(clockPattern) ? both.replace(clockPattern, "{time}")
      : both.replace(/\{(hour|dayPeriod).*\{(second|dayPeriod)[^}]*\}/, "{time}");
  }
  const cycles = { "": {}, h12: locale === "ja" ? { hour12: true } : { hourCycle: "h12" }, h23: { hourCycle: "h23" } };
  const styles = ["", "full", "long", "medium", "short"];
  for (const [cycle, options] of Object.entries(cycles)) {
    for (const [hour, minute, second, timeZoneName] of product(digits, digits, digits, ["", "short", "long"]).slice(3)) {
      table[`time:${[hour, minute, second, timeZoneName, cycle].join(":")}`] = pattern({ hour, minute, second, timeZoneName, ...options });
    }
    for (const [dateStyle, timeStyle] of product(styles, styles).slice(1)) {
      table[`style:${dateStyle}:${timeStyle}:${cycle}`] = pattern({ dateStyle, timeStyle, ...options });
    }
  }
  table.offset = part(format({ timeZone: "Etc/GMT+3", timeZoneName: "short" }), 0, "timeZoneName").replace("3", "");
  for (const timeZone of ["UTC", ...zones]) {
    const offsets = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
    for (const timeZoneName of ["short", "long"]) {
      const named = format({ timeZone, timeZoneName });
      for (const moment of [Date.UTC(2025, 0, 15), Date.UTC(2025, 6, 15)]) {
        const name = part(named, moment, "timeZoneName");
        if (!/\d/.test(name)) table[`zone:${timeZone}:${timeZoneName}:${part(offsets, moment, "timeZoneName").slice(3) || "+00:00"}`] = name;
      }
    }
  }
}

/** @type {(locale: string, table: Record<string, string>) => void} Separators: of a pair, then first, middle and last. */
function lists(locale, table) {
  for (const [type, style] of product(["conjunction", "disjunction", "unit"], widths)) {
    const between = (...items) => new Intl.ListFormat(locale, { type, style }).format(items).split("0").slice(1, -1);
    table[`list:${type}:${style}`] = [...between("0", "0"), ...between("0", "0", "0", "0")].join("|");
  }
}

for (const locale of locales) {
  const table = {};
  for (const fill of [numbers, dates, lists]) fill(locale, table);
  writeFileSync(new URL(`cldr/${locale}.json.gz`, import.meta.url), gzipSync(JSON.stringify(table), { level: 9 }));
}
