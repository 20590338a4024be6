// The public interface of @isotope/dsl.
export type * from "./components";
export {
  Aggregate,
  ConsoleSink,
  Deduplicate,
  FileSink,
  FileSource,
  Filter,
  IntervalJoin,
  Join,
  KafkaSink,
  KafkaSource,
  LookupJoin,
  Map,
  Pipeline,
  SessionWindow,
  SlideWindow,
  TemporalJoin,
  TopN,
  TumbleWindow,
  Union,
} from "./components";
export { interval } from "./duration";
export type { Children, Element } from "./element";
export { PipelineError } from "./errors";
export { Field, type FieldType, type Fraction } from "./field";
export { createElement, Fragment, type JSX } from "./jsx";
export { param } from "./param";
export { type Plan, type PlanNode, toPlan } from "./plan";
export { Schema, type Watermark } from "./schema";
