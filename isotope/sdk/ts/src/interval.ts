// interval(): a duration as a SQL literal, so that a parameter can be one inside an expression.
import { describe } from "./checks";
import { failAtCaller } from "./errors";

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|millis?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** `interval("1.5s")` is `INTERVAL '1.5' SECOND`, and `interval("2min")` is `INTERVAL '120' SECOND`. */
export function interval(duration: string): string {
  const [, whole, fraction = "", unit = ""] = /^ *([+-]?\d+)(?:\.(\d+))? *([a-z]+) *$/i.exec(duration) ?? [];
  const unitMillis = UNITS.find(([names]) => names.test(unit.toLowerCase()))?.[1] ?? NaN;
  const millis = (Number(`${whole}${fraction}`) * unitMillis) / 10 ** fraction.length;
  if (!Number.isSafeInteger(millis)) {
    failAtCaller(
      `expected a duration in whole milliseconds, such as "50ms" or "10s", not ${describe(duration)}`,
    );
  }
  return `INTERVAL '${millis / 1000}' SECOND`;
}
