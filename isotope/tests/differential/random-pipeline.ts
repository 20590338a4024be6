// Random pipelines. A step that Isotope or the export refuses is dropped, so no rule is repeated here.
import type { PlanNode } from "./bench";
import { Random } from "./random";
import { type Column, type Kind, KINDS, quoted, randomStream } from "./random-data";
import { Expressions } from "./random-expression";

/** The last node is the result. A source has its `lines` in place of a path. */
export type Case = (PlanNode & { lines?: string[] })[];

interface Relation {
  node: number;
  columns: Column[];
  /** Its rows keep the order of one file, so "the first to arrive" has a meaning. */
  ordered: boolean;
}

type Item = Column & { expression: string };

const BOUNDS: Column[] = ["window_start", "window_end"].map((name) => ({ name, kind: "t", isTime: true }));
const JOIN_TYPES = ["inner", "inner", "left", "right", "full", "semi", "anti"];
const MOST_JOINS = 2;
/** Flink's planner takes minutes over a longer chain of them. */
const MOST_WINDOWS = 3;

const isBound = ({ name }: Column) => name.startsWith("window_");
const names = (columns: Column[]) => columns.map(({ name }) => name);
const select = (items: Item[]) => items.map(({ name, expression }) => ({ name, expression }));

class Generator {
  readonly nodes: Case = [];
  private named = 0;
  private joins = 0;

  constructor(
    private readonly random: Random,
    private readonly accepts: (nodes: Case) => boolean,
  ) {}

  chain(steps: number, from = this.source()): Relation {
    const choices = [this.filter, this.map, this.aggregate, this.windowed, this.windowed, this.session];
    choices.push(this.topN, this.deduplicate, this.union, this.join, this.intervalJoin, this.windowJoin);
    choices.push(this.expiringJoin, this.chained);
    for (let attempt = 0; steps > 0 && attempt < 20; attempt++) {
      const [length, joins] = [this.nodes.length, this.joins];
      const next = this.random.pick(choices).call(this, from);
      const windows = this.nodes.filter(({ kind }) => kind.endsWith("Window")).length;
      const small = this.joins <= MOST_JOINS && windows <= MOST_WINDOWS;
      if (next && small && this.accepts(this.nodes)) [from, steps] = [next, steps - 1];
      else [this.nodes.length, this.joins] = [length, joins];
    }
    return from;
  }

  private newName(kind: Kind): string {
    return `${kind}${++this.named}${this.random.chance(0.05) ? this.random.pick([" x", "`;", "'é"]) : "_"}`;
  }

  private add(kind: string, inputs: Relation[], properties: object, result: Partial<Relation>): Relation {
    this.nodes.push({ kind, inputs: inputs.map(({ node }) => node), ...properties });
    return { columns: inputs[0]?.columns ?? [], ordered: false, ...result, node: this.nodes.length - 1 };
  }

  private source(): Relation {
    const { columns, ...properties } = randomStream(this.random, (kind) => this.newName(kind));
    return this.add("FileSource", [], properties, { columns, ordered: true });
  }

  private project(from: Relation, items: Item[]): Relation {
    return this.add("Map", [from], { select: select(items) }, { columns: items, ordered: from.ordered });
  }

  private renamed(column: Column, qualifier = ""): Item {
    return { ...column, name: this.newName(column.kind), expression: qualifier + quoted(column.name) };
  }

  private keys(from: Relation, least: number): Column[] {
    const preferred = from.columns.filter((column) => column.isKey || isBound(column));
    const exact = from.columns.filter(({ kind }) => kind !== "f" && kind !== "d");
    return this.random.some(preferred.length > 0 && this.random.chance(0.8) ? preferred : exact, least, 2);
  }

  private time(from: Relation): Column | undefined {
    const any = this.random.chance(0.15);
    return this.random.some(
      from.columns.filter((c) => c.isTime || (any && c.kind === "t")),
      1,
      1,
    )[0];
  }

  private windowTime(from: Relation): string | undefined {
    return from.columns.some(isBound) && this.random.chance(0.7) ? "window_time" : this.time(from)?.name;
  }

  private filter(from: Relation): Relation {
    const expressions = new Expressions(this.random, from.columns);
    const condition = this.random.repeat(1, 2, () => expressions.of("p")).join(" OR ");
    return this.add("Filter", [from], { condition }, from);
  }

  private map(from: Relation): Relation {
    const expressions = new Expressions(this.random, from.columns);
    const kept = from.columns.filter((column) =>
      this.random.chance(column.isTime || column.isKey ? 0.9 : 0.5),
    );
    const computed = this.random.repeat(2, 5, () => {
      const kind = this.random.pick([...KINDS, "f"] as const);
      return { name: this.newName(kind), kind, expression: expressions.of(kind) };
    });
    return this.project(from, [...kept.map((column) => this.renamed(column)), ...computed]);
  }

  private measure(from: Relation): Item {
    const expressions = new Expressions(this.random, from.columns);
    const name = this.random.pick(["COUNT", "SUM", "AVG", "MIN", "MAX"]);
    const argument = this.random.pick<Kind>(name === "SUM" || name === "AVG" ? ["i", "b", "m", "d"] : KINDS);
    const kind = name === "COUNT" ? "b" : name === "AVG" && argument === "d" ? "f" : argument;
    const distinct = argument !== "d" && this.random.chance(name === "COUNT" ? 0.4 : 0.1) ? "DISTINCT " : "";
    const operand =
      name === "COUNT" && this.random.chance(0.4)
        ? "*"
        : distinct + expressions.of(argument, this.random.between(0, 1));
    const filter = this.random.chance(0.15) ? ` FILTER (WHERE ${expressions.of("p", 1)})` : "";
    const more = kind === "b" && this.random.chance(0.15) ? " - 2 * COUNT(*)" : "";
    return {
      name: this.newName(kind),
      kind,
      expression: `${name}(${operand})${filter}${more}`,
      isKey: name === "COUNT",
    };
  }

  private aggregate(from: Relation, bounds: Column[] = []): Relation {
    const keys = this.keys(from, 0).filter((key) => bounds.length === 0 || !isBound(key));
    const measures = this.random.repeat(1, 4, () => this.measure(from));
    const columns = [...bounds, ...keys, ...measures];
    return this.add("Aggregate", [from], { groupBy: names(keys), select: select(measures) }, { columns });
  }

  private window(from: Relation, size: number, slide: number): Relation | undefined {
    const on = this.windowTime(from);
    if (!on) return undefined;
    const result = { ...from, columns: [...from.columns.filter((column) => !isBound(column)), ...BOUNDS] };
    if (size === slide) return this.add("TumbleWindow", [from], { size: `${size}ms`, on }, result);
    return this.add("SlideWindow", [from], { size: `${size}ms`, slide: `${slide}ms`, on }, result);
  }

  /** A window ends in an Aggregate, which a TopN or a Deduplicate within the window may precede. */
  private windowed(
    from: Relation,
    slide = this.random.pick([500, 2000, 3000, 10_000]),
    overlap = 0,
  ): Relation | undefined {
    let rows = this.window(from, slide * (overlap || this.random.pick([1, 1, 1, 2, 3, 2.5, 0.5])), slide);
    if (rows && this.random.chance(0.3))
      rows = this.random.pick([this.filter, this.map, this.topN, this.deduplicate]).call(this, rows);
    return rows && this.aggregate(rows, BOUNDS);
  }

  private chained(from: Relation): Relation | undefined {
    const first = this.random.chance(0.3) ? this.session(from) : this.windowed(from);
    return first && (this.random.chance(0.3) ? this.session(first) : this.windowed(first));
  }

  private session(from: Relation): Relation | undefined {
    const on = this.windowTime(from);
    if (!on) return undefined;
    const columns = from.columns.filter((column) => !isBound(column));
    const gap = this.random.pick(["500ms", "1s", "3s"]);
    const rows = this.add("SessionWindow", [from], { gap, on }, { columns });
    return this.aggregate(this.random.chance(0.2) ? this.filter(rows) : rows, BOUNDS);
  }

  private topN(from: Relation): Relation | undefined {
    const sortable = from.columns.filter(({ kind }) => kind !== "f");
    const orderBy = names(this.random.some(sortable, 1, 2)).map((column) => ({
      column,
      direction: this.random.pick(["ASC", "DESC"]),
    }));
    const [n, ties] = [this.random.between(1, 4), this.random.chance(0.3)];
    return this.add("TopN", [from], { partitionBy: names(this.keys(from, 0)), orderBy, n, ties }, {});
  }

  private deduplicate(from: Relation): Relation | undefined {
    const order = from.ordered && this.random.chance(0.4) ? "PROCTIME()" : this.time(from)?.name;
    const keep = this.random.pick(["first", "last"]);
    return order
      ? this.add("Deduplicate", [from], { key: names(this.keys(from, 1)), order, keep }, {})
      : undefined;
  }

  /** The other branch computes each column anew, often in a wider type, and lists them in another order. */
  private union(from: Relation): Relation {
    const other = this.random.chance(0.5) ? this.filter(from) : this.source();
    const expressions = new Expressions(this.random, other.columns);
    const items = from.columns.map((column) => {
      const time = column.isTime && other.columns.find((c) => c.isTime && c.kind === column.kind);
      const kind = column.kind === "m" && this.random.chance(0.3) ? "i" : column.kind;
      const isTime = column.isTime && (!!time || column.kind === "t");
      return { ...column, isTime, expression: time ? quoted(time.name) : expressions.of(kind, 0) };
    });
    return this.add("Union", [from, this.project(other, [...items].reverse())], {}, { columns: items });
  }

  private condition(left: Relation, right: Relation): string[] {
    const family = ({ kind }: Column) => ("ibm".includes(kind) ? "number" : kind);
    const pairs = left.columns.flatMap((a) =>
      right.columns.filter((b) => family(a) === family(b) && a.kind !== "f").map((b) => ({ a, b })),
    );
    const compare = (among: typeof pairs, least: number, operators: string[]) =>
      this.random
        .some(among, least, 1)
        .map(({ a, b }) => `left.${quoted(a.name)} ${this.random.pick(operators)} right.${quoted(b.name)}`);
    const keys = pairs.filter(({ a, b }) => a.isKey && b.isKey);
    return [
      ...compare(keys, 1, ["="]),
      ...(this.random.chance(0.6) ? compare(pairs, 0, ["<", ">=", "<>"]) : []),
    ];
  }

  private combine(
    kind: string,
    left: Relation,
    right: Relation,
    on: string[],
    more: object = {},
  ): Relation | undefined {
    if (on.length === 0) return undefined;
    this.joins++;
    const type = this.random.pick(JOIN_TYPES);
    const joined = this.add(kind, [left, right], { on: on.join(" AND "), type, ...more }, {});
    const side = (from: Relation, qualifier: string) =>
      from.columns.filter((c) => c.isTime || this.random.chance(0.7)).map((c) => this.renamed(c, qualifier));
    return this.project(joined, [
      ...side(left, "left."),
      ...(type === "semi" || type === "anti" ? [] : side(right, "right.")),
    ]);
  }

  private partner(left: Relation): Relation {
    return this.chain(this.random.between(0, 1), this.random.chance(0.2) ? left : this.source());
  }

  private join(left: Relation): Relation | undefined {
    const right = this.partner(left);
    const more = this.random.chance(0.15) ? { stateTtl: "1h" } : {};
    return this.combine("Join", left, right, this.condition(left, right), more);
  }

  private intervalJoin(left: Relation): Relation | undefined {
    const right = this.partner(left);
    const from = this.random.pick([-3000, -1000, 0, 500]);
    const interval = { from: `${from}ms`, to: `${from + this.random.pick([0, 1000, 5000])}ms` };
    return this.combine("IntervalJoin", left, right, this.condition(left, right), { interval });
  }

  /** Each left row says how long it is open, and what is keyed on that time can be freed once it passes. */
  private expiringJoin(from: Relation): Relation | undefined {
    const time = from.columns.find(({ isTime, kind }) => isTime && kind === "t");
    if (!time) return undefined;
    const seconds = new Expressions(this.random, from.columns).of("i", 0);
    const expression = `TIMESTAMPADD(SECOND, MOD(${seconds}, 8), ${quoted(time.name)})`;
    const end: Item = { name: this.newName("t"), kind: "t", isKey: true, expression };
    const left = this.project(from, [...from.columns.map((column) => this.renamed(column)), end]);
    const right = this.source();
    const interval = { from: this.random.pick(["0s", "-1s"]), to: `left.${quoted(end.name)}` };
    const joined = this.combine("IntervalJoin", left, right, this.condition(left, right), { interval });
    return joined && this.random.pick([this.aggregate, this.aggregate, this.topN]).call(this, joined);
  }

  private windowJoin(from: Relation): Relation | undefined {
    const [slide, overlap] = [this.random.pick([2000, 5000]), this.random.pick([1, 1, 2])];
    const [left, right] = [this.windowed(from, slide, overlap), this.windowed(this.source(), slide, overlap)];
    if (!left || !right) return undefined;
    const on = names(BOUNDS).map((name) => `left.${name} = right.${name}`);
    return this.combine("Join", left, right, [...on, ...this.condition(left, right)]);
  }
}

export function randomCase(seed: number, accepts: (nodes: Case) => boolean): Case {
  const random = new Random(seed);
  const generator = new Generator(random, accepts);
  generator.chain(random.between(1, 4));
  return generator.nodes;
}
