// The elements that a pipeline is written with, and the types of their properties.
import type { Children, Element } from "./element";
import { type Kind, makeElement } from "./kinds";
import { userLocation } from "./location";
import type { Schema, Watermark } from "./schema";

/** A length of time: `"50ms"`, `"10s"`, `"10min"` or `"10 SECOND"`. */
export type Duration = string;
/** A SQL expression, with Flink SQL's types, null rules and rounding. */
export type Expression = string;
/** One column's name, or several. */
export type Columns = string | readonly string[];
export type JoinType = "inner" | "left" | "right" | "full" | "semi" | "anti";
export type SortKeys = Readonly<Record<string, "ASC" | "DESC">>;

/** The properties of anything that has an output, your own components included. */
export interface Downstream {
  /** The elements that receive this one's rows. Each of them gets every row. */
  children?: Children;
}

export interface PipelineProps {
  name?: string;
  /** The number of threads. */
  parallelism?: number | `${number}`;
  mode?: "streaming";
  checkpoint?: { interval: Duration; mode?: "exactly-once" };
  /** Sources, joins and unions. */
  children: Children;
}

interface FormatProps {
  /** `"json"` by default. `"debezium-json"` is a change log, so a source's rows may be updated and deleted. */
  format?: "json" | "csv" | "debezium-json";
  /** Flink's options for the format, without the format's name: `{ "field-delimiter": ";" }`. */
  formatOptions?: Readonly<Record<string, string | number | boolean>>;
}

interface SourceProps<Column extends string> extends Downstream, FormatProps {
  schema: Schema<Column>;
  watermark?: Watermark<NoInfer<Column>>;
  /** The columns that tell the rows apart. The right side of a `TemporalJoin` has versions for each key. */
  primaryKey?: NoInfer<Column> | readonly NoInfer<Column>[];
}

interface TopicProps {
  topic: string;
  /** `HOST:PORT`, or several with commas between them. */
  bootstrapServers?: string;
}

export interface FileSourceProps<Column extends string = string> extends SourceProps<Column> {
  /** A file, or a folder whose files are the partitions. */
  path: string;
}

export interface KafkaSourceProps<Column extends string = string> extends SourceProps<Column>, TopicProps {
  startupMode?: "earliest-offset" | "latest-offset" | "group-offsets" | "timestamp";
  /** Where `"timestamp"` starts: epoch milliseconds, a Date, or text such as `"2026-01-01T00:00:00Z"`. */
  startupTimestamp?: number | Date | string;
  consumerGroup?: string;
  /** Stop at the topic's end as it is when the run starts. */
  bounded?: boolean;
  /** A STRING column that gets the message's key, as plain text. */
  keyField?: NoInfer<Column>;
}

interface SinkProps extends FormatProps {
  children?: never;
}

export interface ConsoleSinkProps extends SinkProps {
  schema?: Schema;
}

export interface FileSinkProps extends ConsoleSinkProps {
  path: string;
}

export interface KafkaSinkProps extends SinkProps, TopicProps {
  /** The columns that make the message's key, which is placed as Java's client places it. */
  keyBy?: Columns;
  /** `"json"`, the default, makes an object of `keyBy`. `"raw"` takes one column as plain text. */
  keyFormat?: "json" | "raw";
}

export interface FilterProps extends Downstream {
  condition: Expression;
}

export interface MapProps extends Downstream {
  /** The output columns, in order. */
  select: Readonly<Record<string, Expression>>;
}

export interface AggregateProps extends Downstream {
  groupBy?: Columns;
  /** Expressions over COUNT, COUNT DISTINCT, SUM, MIN, MAX and AVG. */
  select?: Readonly<Record<string, Expression>>;
}

interface WindowProps extends Downstream {
  /** A timestamp column, or `"PROCTIME()"`. */
  on: string;
}

export interface TumbleWindowProps extends WindowProps {
  size: Duration;
}

export interface SlideWindowProps extends TumbleWindowProps {
  slide: Duration;
}

export interface SessionWindowProps extends WindowProps {
  /** The longest pause within a session. */
  gap: Duration;
}

interface TwoInputProps extends Downstream {
  /** An element, standing for the last operator of its chain. Its columns are `left.x`. */
  left: Element;
  /** An element, standing for the last operator of its chain. Its columns are `right.x`. */
  right: Element;
  on: Expression;
  /** `"inner"` by default. */
  type?: JoinType;
}

export interface JoinProps extends TwoInputProps {
  /** How long a row is kept for matching. */
  stateTtl?: Duration;
}

export interface IntervalJoinProps extends TwoInputProps {
  /**
   * Inclusive bounds on the right row's event time. Each is a signed duration from the left row's
   * event time, or a timestamp expression over the left row.
   */
  interval: { from: string | 0; to: string | 0 };
}

export interface EnrichingJoinProps extends TwoInputProps {
  /** `"inner"` by default. */
  type?: "inner" | "left";
}

export interface TopNProps extends Downstream {
  partitionBy?: Columns;
  /** The sort keys, most significant first. */
  orderBy: SortKeys | readonly (SortKeys | { column: string; direction: "ASC" | "DESC" })[];
  n: number | `${number}`;
  /** Also keep rows that tie with the last, as RANK does. */
  ties?: boolean;
}

export interface DeduplicateProps extends Downstream {
  key: Columns;
  /** A column, or `"PROCTIME()"`. */
  order?: string;
  /** `"first"` by default. */
  keep?: "first" | "last";
}

export interface UnionProps {
  left?: Element;
  right?: Element;
  inputs?: Children;
  /** Chains that start at a source, a join or a union are further inputs. The rest are downstream. */
  children?: Children;
}

/** The kind of each component below, so that JSX can give its elements their exact location. */
export const builtInKinds = new WeakMap<object, Kind>();

function component(kind: Kind): (props: object) => Element {
  const make = (props: object) => makeElement(kind, props, userLocation());
  builtInKinds.set(make, kind);
  return Object.defineProperty(make, "name", { value: kind });
}

type Component<Props> = (props: Props) => Element;

/** The root of a pipeline, which its file default-exports. */
export const Pipeline: Component<PipelineProps> = component("Pipeline");
/** Reads a file or a folder. */
export const FileSource: <Column extends string>(props: FileSourceProps<Column>) => Element =
  component("FileSource");
/** Reads a Kafka topic. */
export const KafkaSource: <Column extends string>(props: KafkaSourceProps<Column>) => Element =
  component("KafkaSource");
/** Writes rows to a file as results come. */
export const FileSink: Component<FileSinkProps> = component("FileSink");
/** Writes rows to standard output. */
export const ConsoleSink: Component<ConsoleSinkProps> = component("ConsoleSink");
/** Writes messages to a Kafka topic. */
export const KafkaSink: Component<KafkaSinkProps> = component("KafkaSink");
/** Keeps the rows for which `condition` is true. */
export const Filter: Component<FilterProps> = component("Filter");
/** Replaces each row by the columns of `select`. */
export const Map: Component<MapProps> = component("Map");
/** Outputs `window_start` and `window_end` (under a window), the `groupBy` columns, then those of `select`. */
export const Aggregate: Component<AggregateProps> = component("Aggregate");
/** Puts each row in one of a series of adjoining windows. */
export const TumbleWindow: Component<TumbleWindowProps> = component("TumbleWindow");
/** Puts each row in every window that covers it; one starts every `slide`. */
export const SlideWindow: Component<SlideWindowProps> = component("SlideWindow");
/** Puts rows in one window until a pause longer than `gap`. */
export const SessionWindow: Component<SessionWindowProps> = component("SessionWindow");
/** Pairs the rows of two streams. Outputs the left columns, then the right. */
export const Join: Component<JoinProps> = component("Join");
/** Pairs rows that are close in event time. Outputs the left columns, then the right. */
export const IntervalJoin: Component<IntervalJoinProps> = component("IntervalJoin");
/** Pairs each left row with the version of a right key that held at its event time, which it keeps. */
export const TemporalJoin: Component<EnrichingJoinProps> = component("TemporalJoin");
/** Pairs each left row at once with the rows of a table, which is read in full first. It keeps its event time. */
export const LookupJoin: Component<EnrichingJoinProps> = component("LookupJoin");
/** Keeps the first `n` rows of each partition. */
export const TopN: Component<TopNProps> = component("TopN");
/** Keeps one row for each key. */
export const Deduplicate: Component<DeduplicateProps> = component("Deduplicate");
/** Merges streams that have the same columns, keeping duplicates. */
export const Union: Component<UnionProps> = component("Union");
