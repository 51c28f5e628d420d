// Package builtins gives goja the parts of today's JavaScript that it lacks.
// Nothing here reaches a file or the network once [Preload] has run, and
// whatever is costly is made when a script first uses it.
//
// # JSON
//
// JSON.parse and [ParseJSON] read an integer beyond ±(2^53−1) as a BigInt, of
// up to [MaxDigits] digits; a number with a fraction or an exponent is always a
// Number. JSON.stringify and [Stringify] write a BigInt's digits. Nesting ends
// at [MaxDepth] with a RangeError. A reviver gets no third argument.
//
// # Cells
//
// api.number ([Number]) reads 1 234,50, 1,234.50, 1.234,50, 1'234.50, 12,34,567
// and 1.5e3, with a currency sign or code, and with a minus on either side or
// parentheses for a negative. It gives a BigInt for an integer that a Number
// would round. 1,234 and 1.234 are ambiguous without {decimal: ","} or
// {decimal: "."}. Empty cells, percentages and units such as 5k are refused.
//
// api.date ([Date]) reads ISO dates, 20261231, 31.12.2026 (a dotted date is day
// first), 12/31/2026, 2026年12月31日 and month names in English, German, French,
// Spanish, Italian, Portuguese, Swedish and Russian, each with an optional time
// and offset. Without an offset the Date is in UTC. 01/02/2026 is ambiguous
// without {order: "dmy"}, "mdy" or "ymd". Two-digit years are 1950 to 2049.
//
// Both throw an Error whose code is "invalid", naming the value and the fix.
//
// # Globals
//
//   - URL and URLSearchParams.
//   - TextEncoder, and TextDecoder for the web's encodings, with fatal,
//     ignoreBOM and stream.
//   - atob and btoa.
//   - structuredClone, without transfer.
//   - crypto.randomUUID, crypto.getRandomValues and crypto.subtle.digest (SHA-1,
//     SHA-256, SHA-384, SHA-512). There is no signing or encryption.
//   - performance.now and performance.timeOrigin.
//   - Array.fromAsync, Symbol.dispose and Symbol.asyncDispose.
//
// Where a browser throws a DOMException, these throw an Error of the same name.
//
// goja itself has Object.groupBy, Map.groupBy, Promise.withResolvers, try and
// any, toSorted and its kin, the Set methods, iterator helpers, isWellFormed,
// RegExp.escape, an Error's cause, and base64 and hex on Uint8Array. There is
// no Temporal, WeakRef, DisposableStack or Buffer.
//
// # Intl
//
// NumberFormat, DateTimeFormat, Collator, PluralRules, ListFormat,
// RelativeTimeFormat and getCanonicalLocales; toLocaleString on numbers,
// BigInts, dates and arrays; toLocaleDateString, toLocaleTimeString,
// localeCompare, toLocaleUpperCase and toLocaleLowerCase.
//
// The locales are en-US (the default), en-GB, en-CA, en-AU, en-IN, cs, da, de,
// de-CH, es, es-MX, fi, fr, fr-CA, it, ja, ko, nb, nl, pl, pt, pt-PT, ru, sv, tr,
// uk, zh and zh-TW. Another region gets its nearest relative, and another
// language en-US. Every IANA time zone works, and the default is the machine's.
//
// The limits:
//
//   - Only Latin digits and the Gregorian calendar.
//   - No formatRange, selectRange, Segmenter, DisplayNames or Locale.
//   - The era and dayPeriod options are ignored; roundingIncrement and
//     roundingPriority are refused.
//   - About 40 common zones have names such as "EST"; the rest show their
//     offset. A generic zone name is shown as the specific one.
//   - 20 common currencies have a name for currencyDisplay: "name"; the rest
//     show their code. Of the units with "-per-", only common speeds exist.
//   - With hour12: false, midnight is 00, never 24.
package builtins
