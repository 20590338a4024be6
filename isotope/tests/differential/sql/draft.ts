// A random script while it is written, and what is known of each of its queries.
import type { Random } from "../random";
import type { Column, Kind } from "../random-data";
import { Expressions } from "../random-expression";
import { FUNCTIONS } from "./functions";
import type { Step, Style } from "./script";

/** A step may use a relation only in ways that leave Flink one possible final table. These facts decide that. */
export interface Relation {
  step: number;
  /** One that `isTime` is event time. Nothing but `nested` reads one of kind f. */
  columns: Field[];
  updates: boolean;
  /** Its rows come in the order of one file. */
  ordered: boolean;
  /** No two of its rows have the same event time. */
  timesDiffer: boolean;
  /** Its watermark is the least of two, so which rows are late for it depends on a race. */
  merged: boolean;
}

export interface Field extends Column {
  /** Expressions that read a column of kind f, which stands in them as @. */
  nested?: [Kind, string][];
  /** The kinds of the columns that UNNEST makes of it. */
  unnests?: Kind[];
}

export type Item = Field & { expression: string };

/** Undefined if the step does not fit the relation. */
export type StepMaker = (draft: Draft, from: Relation) => Relation | undefined;

export const names = (columns: Column[]) => columns.map(({ name }) => name).join(", ");
export const carried = (columns: Field[]): Item[] => columns.map((c) => ({ ...c, expression: c.name }));
export const timeOf = ({ columns }: Relation) => columns.find(({ isTime }) => isTime);
/** Those that can be compared and grouped, without event time, which would make a join one of intervals. */
export const plain = ({ columns }: Relation) => columns.filter(({ kind, isTime }) => kind !== "f" && !isTime);
export const seconds = (count: number) => `INTERVAL '${count}' SECOND`;

/** Event time becomes an ordinary column. */
export const timeless = <T extends Field>(columns: T[]) => columns.map((c) => ({ ...c, isTime: false }));

export class Draft {
  readonly steps: Step[] = [];
  readonly style: Style;
  /** The time zone, if event time is a TIMESTAMP_LTZ. */
  readonly zone?: string;
  /** Some step compares rows with a watermark that is the least of two. */
  races = false;
  private named = 0;

  constructor(readonly random: Random) {
    this.style = random.pick(["views", "WITH", "nested"]);
    if (random.chance(0.15)) this.zone = random.pick(["UTC", "Asia/Kolkata", "America/New_York"]);
  }

  /** Names are unique in a script, and start with their kind. */
  name(kind: string): string {
    return `${kind}${++this.named}_`;
  }

  item(kind: Kind, expression: string, facts: Partial<Field> = {}): Item {
    return { ...facts, kind, expression, name: this.name(kind) };
  }

  /** Event time, of the script's type. */
  time(expression: string): Item {
    return this.item(this.zone ? "f" : "t", expression, { isTime: true });
  }

  expression(columns: Column[], kind: Kind, depth = this.random.between(0, 1)): string {
    return new Expressions(this.random, columns, FUNCTIONS).of(kind, depth);
  }

  /** Mostly one that keeps a good share of the rows. */
  condition(from: Relation): string {
    const { random } = this;
    const columns = plain(from);
    if (columns.length === 0 || random.chance(0.3)) return this.expression(columns, "p", 1);
    const { name, kind } = random.pick(columns);
    if (kind === "s") return `${name} ${random.pick(["<> 'a'", "> ''", "NOT LIKE 'b%'", "IS NOT NULL"])}`;
    if (kind === "p") return `${name} IS NOT ${random.pick(["TRUE", "FALSE"])}`;
    if (kind === "t") return `${name} > TIMESTAMP '2024-02-29 23:59:33'`;
    return `${name} ${random.pick(["> 0", "<> 1", "< 100", "BETWEEN 1 AND 1000", "NOT IN (0, 3)"])}`;
  }

  keys(from: Relation, least: number, most: number): Field[] {
    const keys = plain(from).filter(({ isKey }) => isKey);
    return this.random.some(keys.length > 0 && this.random.chance(0.85) ? keys : plain(from), least, most);
  }

  /** A column of each, of one kind. */
  pair(left: Relation, right: Relation): [Field, Field] | undefined {
    const pairs = plain(left).flatMap((a) =>
      plain(right).flatMap((b): [Field, Field][] => (a.kind === b.kind ? [[a, b]] : [])),
    );
    const keys = pairs.filter(([a, b]) => a.isKey && b.isKey);
    return pairs.length > 0 ? this.random.pick(keys.length > 0 ? keys : pairs) : undefined;
  }

  /** For a step that drops late rows. Undefined if the relation has no event time to work with. */
  clock(from: Relation): Field | undefined {
    if (from.updates || !timeOf(from)) return undefined;
    this.races ||= from.merged;
    return timeOf(from);
  }

  /** `sql` is as in a Step. Without `facts`, the result has those of the first input. */
  add(kind: string, inputs: Relation[], items: Item[], sql: string, facts: Partial<Relation> = {}): Relation {
    const select = items.map(({ name, expression }) =>
      name === expression ? name : `${expression} AS ${name}`,
    );
    this.steps.push({ kind, name: this.name("q"), inputs: inputs.map(({ step }) => step), select, sql });
    const [first = { updates: false, ordered: false, timesDiffer: false, merged: false }] = inputs;
    return { ...first, ...facts, columns: items, step: this.steps.length - 1 };
  }
}
