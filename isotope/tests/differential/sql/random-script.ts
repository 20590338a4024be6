// Random scripts. Each has one possible final table in Flink, whatever its clock and its threads do.
import { Random, withLateLines } from "../random";
import type { Kind } from "../random-data";
import { type BinaryMaker, join, setOperation, subquery } from "./binary";
import { carried, Draft, names, type Relation, type StepMaker } from "./draft";
import { aggregate, distinct, filter, groupingSets, limit, project, topN, unnest } from "./relational";
import type { Step, Style } from "./script";
import { changeLog, sequence, stream, values } from "./tables";
import { deduplicate, intervalJoin, lookupJoin, match, over, sort, temporalJoin } from "./temporal";
import { groupWindow, windowAggregate, windowJoin, windowRank, windowRows } from "./windows";

export interface Script {
  steps: Step[];
  style: Style;
  /** If it has late rows: the same steps without them. */
  inOrder?: Step[];
}

/** More would multiply the rows, and the time that Flink takes to plan. */
const MOST_STEPS = 8;

const SINK_TYPES: Partial<Record<Kind, string>> = {
  i: "BIGINT",
  b: "BIGINT",
  m: "DECIMAL(38, 6)",
  d: "DOUBLE",
  s: "STRING",
  t: "TIMESTAMP(3)",
  p: "BOOLEAN",
};

function source(draft: Draft): Relation {
  return draft.random.chance(0.8)
    ? stream(draft)
    : draft.random.pick([changeLog, changeLog, changeLog, values, sequence])(draft);
}

/** The second input is another table after a step or none, or the first input again. */
const withSecond =
  (make: BinaryMaker, first: (draft: Draft) => Relation = source): StepMaker =>
  (draft, from) => {
    if (draft.random.chance(0.8))
      return make(draft, from, chain(draft, first(draft), Number(draft.random.chance(0.3))));
    const renamed = from.columns.map((column) => draft.item(column.kind, column.name, column));
    return make(draft, from, draft.add("self-join", [from], renamed, "SELECT @select FROM @in0"));
  };

/** With their weights. */
const MAKERS: [StepMaker, number][] = [
  [filter, 2],
  [project, 4],
  [unnest, 2],
  [distinct, 1],
  [aggregate, 4],
  [groupingSets, 2],
  [topN, 3],
  [limit, 1],
  [withSecond(join), 4],
  [withSecond(subquery), 4],
  [withSecond(setOperation), 3],
  [lookupJoin, 1],
  [windowAggregate, 8],
  [groupWindow, 3],
  [windowRows, 1],
  [windowRank, 3],
  [withSecond(windowJoin, stream), 3],
  [over, 6],
  [deduplicate, 2],
  [sort, 1],
  [match, 5],
  [withSecond(intervalJoin, stream), 3],
  [temporalJoin, 3],
];
const CHOICES = MAKERS.flatMap(([maker, weight]) => Array<StepMaker>(weight).fill(maker));

function chain(draft: Draft, from: Relation, steps: number): Relation {
  for (let attempt = 0; steps > 0 && attempt < 20 && draft.steps.length < MOST_STEPS; attempt++) {
    const [length, races] = [draft.steps.length, draft.races];
    const next = draft.random.pick(CHOICES)(draft, from);
    if (next) [from, steps] = [next, steps - 1];
    else [draft.steps.length, draft.races] = [length, races];
  }
  return from;
}

/** Each relation goes to a folder under ${out}. */
function insert(draft: Draft, relations: Relation[]): void {
  const sinks = relations.map(({ columns, updates }, i) => {
    const [name, kept] = [draft.name("sink"), columns.filter(({ kind }) => SINK_TYPES[kind])];
    const declared = kept.map((column) => `${column.name} ${SINK_TYPES[column.kind] ?? ""}`).join(", ");
    const options = `'path' = '\${out}/${name}', 'format' = '${updates ? "debezium-json" : "json"}'`;
    return {
      ddl: `CREATE TABLE ${name} (${declared})\n  WITH ('connector' = 'filesystem', ${options})`,
      sql: `INSERT INTO ${name} SELECT ${names(carried(kept))} FROM @in${i}`,
    };
  });
  const inserts = sinks.map(({ sql }) => sql).join(";\n");
  const [begin, kind] = [
    draft.random.pick(["EXECUTE STATEMENT SET BEGIN", "BEGIN STATEMENT SET;"]),
    sinks.length > 1 ? "STATEMENT SET" : "INSERT",
  ];
  draft.steps.push({
    kind,
    name: "",
    inputs: relations.map(({ step }) => step),
    ddl: sinks.map(({ ddl }) => ddl).join(";\n"),
    sql: kind === "INSERT" ? inserts : `${begin}\n${inserts};\nEND`,
  });
}

export function randomScript(seed: number): Script {
  const random = new Random(seed);
  const draft = new Draft(random);
  const middle = chain(draft, source(draft), 1);
  const result = chain(draft, middle, random.pick([0, 1, 1, 2]));
  const sinkable = (relation: Relation) => relation.columns.some(({ kind }) => SINK_TYPES[kind]);
  if (random.chance(0.12) && sinkable(result) && sinkable(middle))
    insert(draft, random.chance(0.5) ? [result] : [middle, result]);
  // Flink leaves out an OVER whose results nothing reads, and so keeps the rows that would be late for it.
  const hidesOver = draft.steps.slice(0, -1).some(({ kind }) => /^(OVER|LAG)/.test(kind));
  const hasLateRows = !draft.races && !hidesOver && random.chance(0.6);
  const steps = draft.steps.map((step) =>
    hasLateRows && step.lines && !step.kind.startsWith("debezium")
      ? { ...step, lines: withLateLines(step.lines, random) }
      : step,
  );
  // Flink cannot expand a view that has either of these.
  const hasViews = !draft.steps.some(({ kind }) => ["MATCH_RECOGNIZE", "ORDER BY time"].includes(kind));
  return { steps, style: hasViews ? draft.style : "nested", inOrder: hasLateRows ? draft.steps : undefined };
}
