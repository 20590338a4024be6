// Field: the types of columns.
import { type Check, columns, nonEmpty, reject } from "./checks";
import { failAtCaller } from "./errors";
import { suggest } from "./suggest";

const PLAIN_TYPES = [
  "BOOLEAN",
  "TINYINT",
  "SMALLINT",
  "INT",
  "BIGINT",
  "FLOAT",
  "DOUBLE",
  "STRING",
  "BYTES",
  "DATE",
] as const;
const TIME_TYPES = ["TIME", "TIMESTAMP", "TIMESTAMP_LTZ"] as const;
const MAX_PRECISION = 38;
const MAX_FRACTION = 9;

/** The digits of a second's fraction. */
export type Fraction = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;

/** A column's type, as SQL spells it. */
export type FieldType =
  | (typeof PLAIN_TYPES)[number]
  | `${(typeof TIME_TYPES)[number]}(${Fraction})`
  | `DECIMAL(${number}, ${number})`
  | `${"ROW" | "ARRAY" | "MAP"}<${string}>`;

type Fail = (problem: string) => never;

function decimal(precision: number, scale: number, fail: Fail): FieldType {
  if (!Number.isInteger(precision) || precision < 1 || precision > MAX_PRECISION) {
    fail(`a DECIMAL's precision must be from 1 to ${MAX_PRECISION}, not ${precision}`);
  }
  if (!Number.isInteger(scale) || scale < 0 || scale > precision) {
    fail(`a DECIMAL's scale must be from 0 to its precision, ${precision}, not ${scale}`);
  }
  return `DECIMAL(${precision}, ${scale})`;
}

function time(kind: (typeof TIME_TYPES)[number], digits: Fraction): FieldType {
  if (!Number.isInteger(digits) || digits < 0 || digits > MAX_FRACTION) {
    failAtCaller(`a ${kind}'s precision must be from 0 to ${MAX_FRACTION}, not ${digits}`);
  }
  return `${kind}(${digits})`;
}

/** The inside of a nested type that is written as text is left to the engine. */
const fieldType: Check<string> = (value, place) => {
  if (typeof value !== "string") return reject(value, place, "a type such as Field.BIGINT()");
  const digits = /^DECIMAL\((\d+), *(\d+)\)$/.exec(value);
  if (digits) return decimal(Number(digits[1]), Number(digits[2]), place.fail);
  if (PLAIN_TYPES.some((type) => type === value)) return value;
  if (/^(TIME(STAMP(_LTZ)?)?\(\d\)|(ROW|ARRAY|MAP)<.+>)$/s.test(value)) return value;
  const known = [...PLAIN_TYPES, ...TIME_TYPES.map((kind) => `${kind}(3)`), "DECIMAL(p, s)"];
  return place.fail(
    `"${place.path}" has the unknown type ${JSON.stringify(value)}; ${suggest(value, known)}`,
  );
};

export const fieldList = nonEmpty(columns("{ id: Field.BIGINT() }", ["name", "type"], fieldType));

function argument(kind: string, path: string) {
  return { path, fail: (problem: string) => failAtCaller(`Field.${kind}: ${problem}`) };
}

/** The column types. Every column may hold null. */
export const Field = {
  BOOLEAN: (): FieldType => "BOOLEAN",
  /** A signed 8-bit integer. */
  TINYINT: (): FieldType => "TINYINT",
  /** A signed 16-bit integer. */
  SMALLINT: (): FieldType => "SMALLINT",
  /** A signed 32-bit integer. */
  INT: (): FieldType => "INT",
  /** A signed 64-bit integer. */
  BIGINT: (): FieldType => "BIGINT",
  FLOAT: (): FieldType => "FLOAT",
  DOUBLE: (): FieldType => "DOUBLE",
  /** An exact number of `precision` digits, `scale` of them after the point. */
  DECIMAL: (precision = 10, scale = 0): FieldType => decimal(precision, scale, failAtCaller),
  STRING: (): FieldType => "STRING",
  /** Base64 in JSON and CSV. */
  BYTES: (): FieldType => "BYTES",
  DATE: (): FieldType => "DATE",
  /** A time of day. */
  TIME: (precision: Fraction = 0): FieldType => time("TIME", precision),
  /** A time with no zone. Event time has at most milliseconds, as by default. */
  TIMESTAMP: (precision: Fraction = 3): FieldType => time("TIMESTAMP", precision),
  /** An instant, which a pipeline shows in UTC. */
  TIMESTAMP_LTZ: (precision: Fraction = 3): FieldType => time("TIMESTAMP_LTZ", precision),
  /** Named fields, in order. An expression reads one as `column.field`. */
  ROW: (fields: Readonly<Record<string, FieldType>>): FieldType => {
    const listed = fieldList(fields, argument("ROW", "fields"));
    return `ROW<${listed.map(({ name = "", type }) => `\`${name.replaceAll("`", "``")}\` ${type}`).join(", ")}>`;
  },
  /** An expression reads the first element as `column[1]`. */
  ARRAY: (element: FieldType): FieldType => `ARRAY<${fieldType(element, argument("ARRAY", "element"))}>`,
  /** An expression reads a value as `column['key']`. */
  MAP: (key: FieldType, value: FieldType): FieldType =>
    `MAP<${fieldType(key, argument("MAP", "key"))}, ${fieldType(value, argument("MAP", "value"))}>`,
} as const;
