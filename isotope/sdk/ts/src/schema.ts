// Schema: the columns of a source or a sink, and their event time.
import { type Check, isRecord, object, optional, reject, text } from "./checks";
import { duration } from "./duration";
import { failAtCaller } from "./errors";
import { fieldList, type FieldType } from "./field";

/** How a source measures event time. */
export interface Watermark<Column extends string = string> {
  /** The event-time column: a TIMESTAMP(3) or TIMESTAMP_LTZ(3), or a BIGINT of epoch milliseconds. */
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

export const watermark = object({
  column: text("a column name"),
  expression: text(`an expression such as "at - INTERVAL '4' SECOND"`),
  idleTimeout: optional(duration),
});

const definition = object({
  fields: fieldList,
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
