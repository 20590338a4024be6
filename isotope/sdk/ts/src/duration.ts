// Durations: their one spelling in a plan, and interval(), which makes one a SQL literal.
import { type Check, describe, reject, text } from "./checks";
import { failAtCaller } from "./errors";

/** The plan's name for each unit, its length, and the names that a user may write. */
const UNITS: readonly (readonly [string, number, RegExp])[] = [
  ["d", 86_400_000, /^(d|days?)$/],
  ["h", 3_600_000, /^(h|hrs?|hours?)$/],
  ["min", 60_000, /^(m|mins?|minutes?)$/],
  ["s", 1000, /^(s|secs?|seconds?)$/],
  ["ms", 1, /^(ms|millis?|milliseconds?)$/],
];

function toMillis(written: unknown): number | undefined {
  if (typeof written !== "string") return undefined;
  const [, whole, fraction = "", unit = ""] =
    /^ *([+-]?(?=\.?\d)\d*)(?:\.(\d*))? *([a-z]+) *$/i.exec(written) ?? [];
  const unitMillis = UNITS.find(([, , names]) => names.test(unit.toLowerCase()))?.[1] ?? NaN;
  const millis = (Number(`${whole}${fraction}`) * unitMillis) / 10 ** fraction.length;
  return Number.isSafeInteger(millis) ? millis : undefined;
}

/** In the largest unit that divides it, so that equal durations give equal plans from every SDK. */
function spell(millis: number): string {
  const [name, length] = UNITS.find(([, unit]) => millis !== 0 && millis % unit === 0) ?? ["s", 1000];
  return `${millis / length}${name}`;
}

export const duration: Check<string> = (value, place) => {
  const millis = toMillis(value) ?? 0;
  return millis > 0
    ? spell(millis)
    : reject(value, place, 'a duration above 0, such as "10s" or "10 SECOND"');
};

/** One end of an interval join's interval. */
export const bound: Check<string> = (value, place) => {
  const millis = value === 0 ? 0 : toMillis(value);
  if (millis !== undefined) return spell(millis);
  return text('a signed duration such as "-5s", or a timestamp expression over the left row')(value, place);
};

/** `interval("1.5s")` is `INTERVAL '1.5' SECOND`, and `interval("2min")` is `INTERVAL '120' SECOND`. */
export function interval(length: string): string {
  const millis =
    toMillis(length) ??
    failAtCaller(
      `expected a duration in whole milliseconds, such as "50ms" or "10s", not ${describe(length)}`,
    );
  return `INTERVAL '${millis / 1000}' SECOND`;
}
