// Random schemas and rows. Values repeat, so that keys meet, and reach the ends of their types.
import type { Random } from "./random";

/**
 * i INT, b BIGINT, m DECIMAL, d DOUBLE, s STRING, t TIMESTAMP, p BOOLEAN. An f is a DOUBLE whose last digits
 * depend on the order of a sum, so nothing is computed from it. A column's name starts with its kind.
 */
export type Kind = "i" | "b" | "m" | "d" | "s" | "t" | "p" | "f";

export interface Column {
  name: string;
  kind: Kind;
  /** Event time or a window's bound, when it was made. */
  isTime?: boolean;
  /** It has few values. */
  isKey?: boolean;
}

export const KINDS: Kind[] = ["i", "b", "m", "d", "s", "t", "p"];

export const START = Date.UTC(2024, 1, 29, 23, 59, 30);

export const timestamp = (millis: number) =>
  `"${new Date(millis).toISOString().replace("T", " ").slice(0, -1)}"`;
const words = (text: string) => text.split(" ");
const texts = (...values: string[]) => values.map((value) => JSON.stringify(value));

/** Types, with the JSON of their values. Doubles are multiples of 1/4, so that their sums are exact. */
export const TYPES: Record<string, [Kind, string[]]> = {
  INT: ["i", words("0 1 -1 2 3 7 -7 100 255 46341 2147483647 -2147483648")],
  BIGINT: ["b", words("0 1 -1 2 5 -15 1000 3000000000 9007199254740993 9223372036854775807")],
  "DECIMAL(10, 2)": ["m", words("0 1 1.5 -1.5 2.55 0.05 -0.45 19.99 1.005 99999999.99")],
  "DECIMAL(5, 0)": ["m", words("0 1 2 -3 50 99999")],
  "DECIMAL(28, 9)": ["m", words("0 1 0.000000001 -3.141592654 2.5 1234567890123456789.123456789")],
  DOUBLE: ["d", words("0 1 1.5 -2.5 0.25 3 100.75 -1e3")],
  STRING: [
    "s",
    texts("", "a", "abc", "ABC", " a b ", "a,b,,c", "12", "-3.5", "50%", "it's", 'q"\\\n', "äß€"),
  ],
  "TIMESTAMP(3)": [
    "t",
    [0, 1, 999, 4000, 12_500, 30_000, 61_000, -86_400_000, 3e10].map((t) => timestamp(START + t)),
  ],
  BOOLEAN: ["p", words("true false")],
};

export const KEYS: Record<string, [Kind, string[]]> = {
  INT: ["i", words("0 1 2 3")],
  BIGINT: ["b", words("0 1 2 3 4")],
  STRING: ["s", texts("a", "b", "", "a rather long key, of over sixteen bytes")],
  "DECIMAL(10, 2)": ["m", words("1 2 2.5")],
};

export interface Stream {
  columns: Column[];
  schema: { name: string; type: string }[];
  watermark: { column: string; expression: string };
  lines: string[];
}

/**
 * Times often fall on the bounds of windows, and are out of order by no more than the watermark allows:
 * whether Flink takes a row for late depends on its clock.
 */
function eventTimes(random: Random, delay: number): number[] {
  const step = random.pick([1, 250, 1000]);
  let latest = START;
  return random.repeat(10, 50, () => {
    latest += step * random.between(0, random.chance(0.1) ? 8000 / step : 1000 / step);
    return latest - step * random.between(0, Math.floor(delay / step));
  });
}

export function randomStream(random: Random, newName: (kind: Kind) => string): Stream {
  const field = (types: typeof TYPES) => {
    const [type, [kind, values]] = random.pick(Object.entries(types));
    return {
      name: newName(kind),
      kind,
      type,
      values,
      isKey: types === KEYS,
      nulls: random.pick([0, 0.1, 0.4]),
    };
  };
  const fields = [...random.repeat(2, 2, () => field(KEYS)), ...random.repeat(2, 5, () => field(TYPES))];
  const kind = random.chance(0.25) ? "b" : "t";
  const time = newName(kind);
  const delay = random.pick([0, 1000, 4000]);
  const lines = eventTimes(random, delay).map((millis) => {
    const cells = fields.map(
      (f) => `${JSON.stringify(f.name)}:${random.chance(f.nulls) ? "null" : random.pick(f.values)}`,
    );
    return `{${JSON.stringify(time)}:${kind === "b" ? millis : timestamp(millis)},${cells.join(",")}}`;
  });
  return {
    columns: [
      { name: time, kind, isTime: true },
      ...fields.map(({ name, kind, isKey }) => ({ name, kind, isKey })),
    ],
    schema: [
      { name: time, type: kind === "b" ? "BIGINT" : "TIMESTAMP(3)" },
      ...fields.map(({ name, type }) => ({ name, type })),
    ],
    watermark: { column: time, expression: `${quoted(time)} - INTERVAL '${delay / 1000}' SECOND` },
    lines,
  };
}

export function quoted(name: string): string {
  return /^\w+$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;
}
