// The table of element kinds: each one's role in the graph, and its properties in the plan's order.
import * as is from "./checks";
import { bound, duration } from "./duration";
import { Element } from "./element";
import { PipelineError } from "./errors";
import { schema, watermark } from "./schema";

type Role = "pipeline" | "source" | "operator" | "join" | "union" | "sink";

const { optional } = is;
const expression = is.text("a SQL expression");
const columnNames = is.listOf(is.text("a column name"));
const time = is.text('a column name or "PROCTIME()"');
const path = is.text("a file's path");
const format = {
  format: optional(is.oneOf("json", "csv", "debezium-json")),
  formatOptions: optional(is.options('{ "field-delimiter": ";" }')),
};
const table = { schema, watermark: optional(watermark), primaryKey: optional(is.nonEmpty(columnNames)) };
const select = is.columns('{ name: "expression" }', ["name", "expression"], expression);
const direction = is.oneOf("ASC", "DESC");
const joinType = optional(is.oneOf("inner", "left", "right", "full", "semi", "anti"));
const sides = { left: is.oneElement, right: is.oneElement };
const enrichment = { on: expression, type: optional(is.oneOf("inner", "left")), ...sides };
const topic = {
  topic: is.text("a topic's name"),
  bootstrapServers: optional(is.text("HOST:PORT")),
  ...format,
};
const startupMode = is.oneOf("earliest-offset", "latest-offset", "group-offsets", "timestamp");

/** Either `{ price: "DESC" }`, or one key as the plan lists it: `{ column: "price", direction: "DESC" }`. */
const sortKeys = is.listOf((value, place) =>
  is.isRecord(value) && typeof value.column === "string" && !/^(asc|desc)$/i.test(value.column)
    ? [is.object({ column: is.text("a column name"), direction })(value, place)]
    : is.columns('{ price: "DESC" }', ["column", "direction"], direction)(value, place),
);

function kind(role: Role, shape: is.Shape) {
  return { role, shape, check: is.object(shape) };
}

const KINDS = {
  Pipeline: kind("pipeline", {
    name: optional(is.text("text")),
    parallelism: optional(is.count),
    checkpoint: optional(is.object({ interval: duration, mode: optional(is.oneOf("exactly-once")) })),
    mode: optional(is.oneOf("streaming")),
  }),
  FileSource: kind("source", { path, ...format, ...table }),
  KafkaSource: kind("source", {
    ...topic,
    ...table,
    startupMode: optional(startupMode),
    startupTimestamp: optional(is.instant),
    consumerGroup: optional(is.text("a group's name")),
    bounded: optional(is.flag),
    keyField: optional(is.text("a column name")),
  }),
  FileSink: kind("sink", { path, ...format, schema: optional(schema) }),
  ConsoleSink: kind("sink", { ...format, schema: optional(schema) }),
  KafkaSink: kind("sink", {
    ...topic,
    keyBy: optional(columnNames),
    keyFormat: optional(is.oneOf("json", "raw")),
  }),
  Filter: kind("operator", { condition: expression }),
  Map: kind("operator", { select: is.nonEmpty(select) }),
  Aggregate: kind("operator", { groupBy: optional(columnNames), select: optional(select) }),
  TumbleWindow: kind("operator", { size: duration, on: time }),
  SlideWindow: kind("operator", { size: duration, slide: duration, on: time }),
  SessionWindow: kind("operator", { gap: duration, on: time }),
  Join: kind("join", { on: expression, type: joinType, stateTtl: optional(duration), ...sides }),
  IntervalJoin: kind("join", {
    on: expression,
    type: joinType,
    interval: is.object({ from: bound, to: bound }),
    ...sides,
  }),
  TemporalJoin: kind("join", enrichment),
  LookupJoin: kind("join", enrichment),
  TopN: kind("operator", {
    partitionBy: optional(columnNames),
    orderBy: is.nonEmpty((value, place) => sortKeys(value, place).flat()),
    n: is.count,
    ties: optional(is.flag),
  }),
  Deduplicate: kind("operator", {
    key: is.nonEmpty(columnNames),
    order: optional(time),
    keep: optional(is.oneOf("first", "last")),
  }),
  Union: kind("union", {
    left: optional(is.oneElement),
    right: optional(is.oneElement),
    inputs: optional(is.elements),
  }),
};

export type Kind = keyof typeof KINDS;

export const KIND_NAMES = Object.keys(KINDS);

export function roleOf(element: Element): Role {
  return KINDS[element.kind as Kind].role;
}

/** Checks the properties that the user wrote, and makes the element. */
export function makeElement(name: Kind, written: object, location: string | undefined): Element {
  const fail = (problem: string): never => {
    throw new PipelineError(`<${name}>: ${problem}`, location);
  };
  const { role, shape, check } = KINDS[name];
  const { children, ...properties } = written as Record<string, unknown>;

  // Those who know React put a `key` on every item of a list. Only Deduplicate has a use for one.
  if (!("key" in shape)) delete properties.key;
  if (role === "source" && is.isRecord(properties.schema))
    properties.watermark ??= properties.schema.watermark;

  const checked = check(properties, { path: "", fail });
  const downstream = is.elements(children, { path: "children", fail });
  if (role === "sink" && downstream[0]) {
    fail(`a sink has no output, so <${downstream[0].kind}> cannot be its child; put the two side by side`);
  }
  return new Element(name, checked, downstream, location);
}
