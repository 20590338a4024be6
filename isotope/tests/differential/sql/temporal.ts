// Steps in the order of time: OVER, deduplication, sorts, patterns, and interval, temporal and lookup joins.
import { type BinaryMaker, JOIN_TYPES, joinKind, MERGED, residual, someOf } from "./binary";
import {
  carried,
  type Draft,
  plain,
  type Relation,
  seconds,
  type StepMaker,
  timeless,
  timeOf,
} from "./draft";
import { measures } from "./measures";
import { partition, ranked } from "./relational";
import { changeLog, lookupTable, stream } from "./tables";

const hasOneOrder = ({ ordered, timesDiffer }: Relation) => ordered || timesDiffer;

export const over: StepMaker = (draft, from) => {
  const { random } = draft;
  const time = draft.clock(from);
  if (!time) return undefined;
  const unit = hasOneOrder(from) ? random.pick(["ROWS", "ROWS", "RANGE", "LAG"]) : "RANGE";
  const reach = random.chance(0.3)
    ? "UNBOUNDED"
    : unit === "ROWS"
      ? random.between(0, 4)
      : seconds(random.between(1, 6));
  const implied = unit === "LAG" || (unit === "RANGE" && random.chance(0.2));
  const frame = implied ? "" : ` ${unit} BETWEEN ${reach} PRECEDING AND CURRENT ROW`;
  const window = `(${partition(draft.keys(from, 0, 2))}ORDER BY ${time.name}${frame})`;
  const lags = () =>
    random
      .some(plain(from), 1, 2)
      .map(({ name, kind }) => draft.item(kind, `LAG(${name}${random.pick(["", ", 1", ", 2"])})`));
  if (unit === "LAG" && !from.timesDiffer) return undefined;
  const calls =
    unit === "LAG"
      ? lags()
      : measures(draft, from, { distinct: true, order: from.timesDiffer && reach === "UNBOUNDED" });
  const named = random.chance(0.3);
  const items = calls.map((item) => ({
    ...item,
    expression: `${item.expression} OVER ${named ? "w" : window}`,
  }));
  const sql = `SELECT @select FROM @in0${named ? ` WINDOW w AS ${window}` : ""}`;
  return draft.add(
    unit === "LAG" ? unit : `OVER ${unit}`,
    [from],
    [...carried(from.columns), ...items],
    sql,
    { ordered: false },
  );
};

export const deduplicate: StepMaker = (draft, from) => {
  const { random } = draft;
  const time = draft.clock(from);
  if (!time || !hasOneOrder(from)) return undefined;
  const order = from.ordered && random.chance(0.3) ? "PROCTIME()" : time.name;
  const window = `${partition(draft.keys(from, 1, 2))}ORDER BY ${order} ${random.pick(["ASC", "DESC"])}`;
  return ranked(draft, "deduplication", from, timeless(from.columns), window, "= 1", {
    updates: true,
    ordered: false,
  });
};

export const sort: StepMaker = (draft, from) => {
  const time = draft.clock(from);
  return (
    time &&
    draft.add(
      "ORDER BY time",
      [from],
      carried(from.columns),
      `SELECT @select FROM @in0 ORDER BY ${time.name}`,
      { ordered: false },
    )
  );
};

/** None matches no rows, or ends in a greedy quantifier: Flink refuses both. */
const PATTERNS = [
  "A B",
  "A B C",
  "A B+ C",
  "A B* C",
  "A+ B",
  "A B? C",
  "A{2} B",
  "A B{1,3} C",
  "A B+? C",
  "A B*? C",
  "A{2,} C",
  "A B{2}",
];

export const match: StepMaker = (draft, from) => {
  const { random } = draft;
  const time = draft.clock(from);
  const keys = draft.keys(from, 0, 1);
  const numbers = plain(from).filter((column) => "ib".includes(column.kind) && !keys.includes(column));
  if (!time || !hasOneOrder(from) || numbers.length === 0) return undefined;
  const pattern = random.pick(PATTERNS);
  const variables = pattern.match(/[ABC]/g) ?? [];
  const { name: n, kind } = random.pick(numbers);
  const test = (v: string) => {
    const own = [
      `${v}.${n} > 0`,
      `${v}.${n} <= 1`,
      `${v}.${n} <> 2`,
      `${v}.${n} IS NOT NULL`,
      `COUNT(${v}.${n}) < 3`,
    ];
    const relative = [`${v}.${n} >= A.${n}`, `${v}.${n} < FIRST(A.${n})`, `SUM(${v}.${n}) < 5`];
    const rising = `LAST(${v}.${n}, 1) IS NULL OR ${v}.${n} >= LAST(${v}.${n}, 1)`;
    return `${v} AS ${random.pick([...own, rising, ...(v === "A" ? [] : relative)])}`;
  };
  const found = random.repeat(1, 4, () => {
    const value = `${random.pick(variables)}.${n}`;
    const call = random.pick(["", "FIRST", "LAST", "SUM", "MAX", "COUNT"]);
    return draft.item(call === "COUNT" ? "b" : kind, call ? `${call}(${value})` : value, { isKey: true });
  });
  found.push({ ...draft.time(`FIRST(A.${time.name})`), isTime: false });
  if (!draft.zone && random.chance(0.5)) found.push(draft.time("MATCH_ROWTIME()"));
  const skip = random.pick([
    "PAST LAST ROW",
    "PAST LAST ROW",
    "TO NEXT ROW",
    `TO LAST ${variables.at(-1) ?? ""}`,
  ]);
  const sql = `SELECT @select FROM @in0 MATCH_RECOGNIZE (${partition(keys)}ORDER BY ${time.name}
  MEASURES ${found.map(({ name, expression }) => `${expression} AS ${name}`).join(", ")}
  ${random.pick(["", "ONE ROW PER MATCH "])}AFTER MATCH SKIP ${skip}
  PATTERN (${pattern})${random.chance(0.3) ? ` WITHIN ${seconds(random.between(2, 8))}` : ""}
  DEFINE ${variables
    .filter((v) => v !== "A" || random.chance(0.6))
    .map(test)
    .join(", ")})`;
  return draft.add("MATCH_RECOGNIZE", [from], carried([...keys, ...found]), sql, {
    ordered: false,
    timesDiffer: false,
  });
};

export const intervalJoin: BinaryMaker = (draft, left, right) => {
  const { random } = draft;
  const [ours, theirs] = [draft.clock(left), draft.clock(right)];
  const [a, b] = draft.pair(left, right) ?? [];
  if (!ours || !theirs || !a || !b) return undefined;
  draft.races = true;
  const shifted = (by: number) =>
    `l.${ours.name}${by === 0 ? "" : ` ${by < 0 ? "-" : "+"} ${seconds(Math.abs(by))}`}`;
  const lower = random.between(-4, 1);
  const [low, high, time] = [shifted(lower), shifted(lower + random.between(1, 6)), `r.${theirs.name}`];
  const span = random.pick([
    `${time} BETWEEN ${low} AND ${high}`,
    `${time} > ${low} AND ${time} <= ${high}`,
    `${low} <= ${time} AND ${high} > ${time}`,
  ]);
  const type = random.pick(JOIN_TYPES);
  const on = `l.${a.name} = r.${b.name} AND ${span}${residual(draft, left, right)}`;
  const rest = (side: Relation) =>
    someOf(draft, { ...side, columns: side.columns.filter(({ isTime }) => !isTime) });
  const items = carried([
    ...(type === "INNER" ? [random.pick([ours, theirs])] : []),
    ...rest(left),
    ...rest(right),
  ]);
  const sql = `SELECT @select FROM @in0 AS l ${type} JOIN @in1 AS r ON ${on}`;
  return draft.add(joinKind(type, "interval join"), [left, right], items, sql, MERGED);
};

/** A stream's latest row for each key, which is its first column. None is null, which Flink would match with a null. */
function versionedView(draft: Draft, keyKind: string): Relation {
  const rows = stream(draft, true);
  const key = rows.columns.filter(({ kind }) => kind === keyKind).slice(0, 1);
  const columns = [...key, ...rows.columns.filter((column) => !key.includes(column))];
  const number = `ROW_NUMBER() OVER (${partition(key)}ORDER BY ${timeOf(rows)?.name ?? ""} DESC)`;
  const sql = `SELECT @select FROM (SELECT *, ${number} AS place FROM @in0 WHERE ${key[0]?.name ?? ""} IS NOT NULL) WHERE place = 1`;
  return draft.add("deduplication", [rows], carried(columns), sql, { updates: true });
}

function joinAsOf(
  draft: Draft,
  kind: string,
  left: Relation,
  time: string,
  table: (key: "i" | "s") => Relation,
  facts: Partial<Relation>,
) {
  const keys = plain(left).filter((column) => column.isKey && "is".includes(column.kind));
  if (keys.length === 0) return undefined;
  const key = draft.random.pick(keys);
  const right = table(key.kind as "i" | "s");
  const type = draft.random.pick(["INNER", "LEFT"]);
  const on = `l.${key.name} = r.${right.columns[0]?.name ?? ""}${residual(draft, left, right)}`;
  const items = carried([...left.columns, ...right.columns.filter(({ isTime }) => !isTime)]);
  const input = time === "clock" ? "(SELECT *, PROCTIME() AS clock FROM @in0)" : "@in0";
  const sql = `SELECT @select FROM ${input} AS l ${type} JOIN @name1 FOR SYSTEM_TIME AS OF l.${time} AS r ON ${on}`;
  return draft.add(joinKind(type, kind), [left, right], items, sql, facts);
}

export const temporalJoin: StepMaker = (draft, from) => {
  const time = draft.clock(from);
  if (!time) return undefined;
  draft.races = true;
  const table = (key: "i" | "s") =>
    draft.random.chance(0.5) ? versionedView(draft, key) : changeLog(draft, key, true);
  return joinAsOf(draft, "temporal join", from, time.name, table, { ordered: false, merged: true });
};

export const lookupJoin: StepMaker = (draft, from) =>
  joinAsOf(draft, "lookup join", from, "clock", (key) => lookupTable(draft, key), { timesDiffer: false });
