// Numbers, times and states in words.

// Each has a sign as well as a colour. The most urgent is first.
export const STATES = {
  failed: { sign: "\u2715", words: "failed" },
  machine: { sign: "!", words: "machine's fault" },
  interrupted: { sign: "/", words: "interrupted" },
  missing: { sign: "?", words: "no result" },
  quarantined: { sign: "q", words: "failed in quarantine" },
  flaky: { sign: "~", words: "flaky" },
  passed: { sign: "\u2713", words: "passed" },
  skipped: { sign: "s", words: "skipped" },
  "not-run": { sign: "\u2013", words: "not run" },
};
const URGENCIES = new Map(
  Object.keys(STATES)
    .reverse()
    .map((state, index) => [state, index + 1]),
);
export const urgency = (state) => URGENCIES.get(state) ?? 0;
export const hasFailure = (state) => ["failed", "flaky", "quarantined"].includes(state);

export const countText = new Intl.NumberFormat("en").format;
export const plural = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

const fourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;
export const numberText = (number) =>
  Math.abs(number) < 1000 ? fourDigits(number) : countText(Math.round(number));

export const shareText = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;

export function durationText(seconds) {
  const short = (number) => Number(number.toPrecision(number < 10 ? 2 : 3));
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 1) return `${short(seconds * 1000)} ms`;
  if (seconds < 60) return `${short(seconds)} s`;
  return seconds < 3600 ? `${short(seconds / 60)} min` : `${short(seconds / 3600)} h`;
}

const TIME_UNITS = ["ns", "us", "ms", "s"];

// The unit in which a value of this size reads best, and what to divide by: 3690 us is 3.69 ms.
export function fittingUnit(unit, size) {
  const given = TIME_UNITS.indexOf(unit);
  if (given < 0 || !(size > 0)) return [unit, 1];
  const fitting = Math.min(Math.max(given + Math.floor(Math.log10(size) / 3), 0), 3);
  return [TIME_UNITS[fitting], 1000 ** (fitting - given)];
}

// `counts` has a number for some of the states.
export const countsText = (counts) =>
  Object.keys(STATES)
    .filter((state) => counts[state])
    .map((state) => `${countText(counts[state])} ${STATES[state].words}`)
    .join(", ") || "no tests";

export const shellWord = (text) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
