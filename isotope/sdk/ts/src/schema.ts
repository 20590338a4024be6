// Schema and Field: the columns of a source or a sink, and their types.
import { type Check, columns, isRecord, nonEmpty, object, optional, reject, text } from "./checks";
import { duration } from "./duration";
import { failAtCaller } from "./errors";
import { suggest } from "./suggest";

const PLAIN_TYPES = ["BOOLEAN", "INT", "BIGINT", "DOUBLE", "STRING", "TIMESTAMP(3)"] as const;
const MAX_PRECISION = 38;

/** A column's type, as SQL spells it. */
export type FieldType = (typeof PLAIN_TYPES)[number] | `DECIMAL(${number}, ${number})`;

/** How a source measures event time. */
export interface Watermark<Column extends string = string> {
  /** The event-time column: a TIMESTAMP(3), or a BIGINT of epoch milliseconds. */
  readonly column: Column;
  /** The time before which no more rows are expected, such as `at - INTERVAL '4' SECOND`. */
  readonly expression: string;
  /** How long a silent partition may hold the watermark back. By default there is no limit, as in Flink. */
  readonly idleTimeout?: string | undefined;
}

export interface Schema<Column extends string = string> {
  /** The columns, in order. */
  readonly fields: Readonly<Record<Column, FieldType>>;
  /** The watermark of any source that has this schema and gives none of its own. */
  readonly watermark?: Watermark<NoInfer<Column>> | undefined;
}

function decimal(precision: number, scale: number, fail: (problem: string) => never): FieldType {
  if (!Number.isInteger(precision) || precision < 1 || precision > MAX_PRECISION) {
    fail(`a DECIMAL's precision must be from 1 to ${MAX_PRECISION}, not ${precision}`);
  }
  if (!Number.isInteger(scale) || scale < 0 || scale > precision) {
    fail(`a DECIMAL's scale must be from 0 to its precision, ${precision}, not ${scale}`);
  }
  return `DECIMAL(${precision}, ${scale})`;
}

/** The column types. Every column may hold null. */
export const Field = {
  BOOLEAN: (): FieldType => "BOOLEAN",
  /** A signed 32-bit integer. */
  INT: (): FieldType => "INT",
  /** A signed 64-bit integer. */
  BIGINT: (): FieldType => "BIGINT",
  DOUBLE: (): FieldType => "DOUBLE",
  /** An exact number of `precision` digits, `scale` of them after the point. */
  DECIMAL: (precision = 10, scale = 0): FieldType => decimal(precision, scale, failAtCaller),
  STRING: (): FieldType => "STRING",
  /** A time in milliseconds, with no zone. */
  TIMESTAMP: (precision: 3 = 3): FieldType =>
    (precision as number) === 3
      ? "TIMESTAMP(3)"
      : failAtCaller(
          `timestamps have milliseconds: write Field.TIMESTAMP(3), not Field.TIMESTAMP(${precision})`,
        ),
} as const;

const fieldType: Check<string> = (value, place) => {
  if (typeof value !== "string") return reject(value, place, "a type such as Field.BIGINT()");
  const digits = /^DECIMAL\((\d+), *(\d+)\)$/.exec(value);
  if (digits) return decimal(Number(digits[1]), Number(digits[2]), place.fail);
  if (PLAIN_TYPES.some((type) => type === value)) return value;
  const known = [...PLAIN_TYPES, "DECIMAL(p, s)"];
  return place.fail(
    `"${place.path}" has the unknown type ${JSON.stringify(value)}; ${suggest(value, known)}`,
  );
};

export const watermark = object({
  column: text("a column name"),
  expression: text(`an expression such as "at - INTERVAL '4' SECOND"`),
  idleTimeout: optional(duration),
});

const definition = object({
  fields: nonEmpty(columns("{ id: Field.BIGINT() }", ["name", "type"], fieldType)),
  watermark: optional(watermark),
});

export const schema: Check<unknown> = (value, place) =>
  isRecord(value) && "fields" in value
    ? definition(value, place).fields
    : reject(value, place, "a Schema({ fields: { ... } })");

/** Declares columns: `Schema({ fields: { page: Field.STRING(), at: Field.TIMESTAMP(3) } })`. */
export function Schema<Column extends string>(declared: Schema<Column>): Schema<Column> {
  const fail = (problem: string) => failAtCaller(`Schema: ${problem}`);
  if (!isRecord(declared) || !("fields" in declared))
    fail("expected an object such as { fields: { id: Field.BIGINT() } }");
  definition(declared, { path: "", fail });
  return declared;
}
