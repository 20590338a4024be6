// Steps over two inputs that need no time: joins, subqueries and set operations.
import { carried, type Draft, type Field, names, plain, type Relation, timeless, timeOf } from "./draft";

export type BinaryMaker = (draft: Draft, left: Relation, right: Relation) => Relation | undefined;

export const MERGED = { ordered: false, timesDiffer: false, merged: true };
export const JOIN_TYPES = ["INNER", "INNER", "LEFT", "LEFT OUTER", "RIGHT", "FULL"];

/** A second condition for a join of l and r, or nothing. */
export function residual(draft: Draft, left: Relation, right: Relation): string {
  const { random } = draft;
  const pair = draft.pair(left, right);
  if (!pair || random.chance(0.6)) return "";
  if (random.chance(0.4)) return ` AND ${draft.condition(random.pick([left, right]))}`;
  return ` AND l.${pair[0].name} ${random.pick(["=", "<=", "<>", ">="])} r.${pair[1].name}`;
}

export const joinKind = (type: string, what: string) => `${type.split(" ")[0] ?? ""} ${what}`;

export function someOf(draft: Draft, { columns }: Relation): Field[] {
  return timeless(draft.random.some(columns, 2, 4));
}

export const join: BinaryMaker = (draft, left, right) => {
  const { random } = draft;
  const [a, b] = draft.pair(left, right) ?? [];
  if (!a || !b) return undefined;
  const type = random.pick(JOIN_TYPES);
  const items = carried([...someOf(draft, left), ...someOf(draft, right)]);
  const facts = { ...MERGED, updates: left.updates || right.updates || type !== "INNER" };
  if (random.chance(0.2)) {
    const side = (key: Field, { columns }: Relation, input: number) =>
      `(SELECT ${key.name} AS shared, ${names(columns)} FROM @in${input})`;
    const sql = `SELECT @select FROM ${side(a, left, 0)} AS l ${type} JOIN ${side(b, right, 1)} AS r USING (shared)`;
    return draft.add(
      "USING",
      [left, right],
      [draft.item(a.kind, "COALESCE(l.shared, r.shared)", { isKey: a.isKey }), ...items],
      sql,
      facts,
    );
  }
  const equals = random.pick([...Array<string>(8).fill("="), "IS NOT DISTINCT FROM", "<"]);
  const on = `l.${a.name} ${equals} r.${b.name}${residual(draft, left, right)}`;
  const sql =
    type === "INNER" && random.chance(0.3)
      ? `SELECT @select FROM @in0 AS l, @in1 AS r WHERE ${on}`
      : `SELECT @select FROM @in0 AS l ${type} JOIN @in1 AS r ON ${on}`;
  return draft.add(joinKind(type, "JOIN"), [left, right], items, sql, facts);
};

export const subquery: BinaryMaker = (draft, left, right) => {
  const { random } = draft;
  const [a, b] = draft.pair(left, right) ?? [];
  const [c, d] = draft.pair(left, right) ?? [];
  if (!a || !b || !c || !d) return undefined;
  const kind = random.pick(["IN", "NOT IN", "EXISTS", "NOT EXISTS", "scalar subquery", "scalar subquery"]);
  const correlated = kind.endsWith("EXISTS") || random.chance(0.4);
  const conditions = correlated ? [`r.${d.name} = l.${c.name}`] : [];
  if (random.chance(0.6)) conditions.push(draft.condition(right));
  if (kind === "NOT IN" && random.chance(0.6)) conditions.push(`r.${b.name} IS NOT NULL`);
  const rest = kind.endsWith("EXISTS") ? residual(draft, left, right) : "";
  const from = `FROM @in1 AS r${conditions.length > 0 ? ` WHERE ${conditions.join(" AND ")}` : ""}${rest}`;
  const scalar = `(SELECT ${random.pick(["MIN", "MAX"])}(r.${b.name}) ${from})`;
  const test = kind.endsWith("EXISTS")
    ? `${kind} (SELECT ${random.pick(["1", "*"])} ${from})`
    : kind.endsWith("IN")
      ? `l.${a.name} ${kind} (SELECT r.${b.name} ${from})`
      : `l.${a.name} ${random.pick(["=", "<", ">="])} ${scalar}`;
  const items = carried(timeless(left.columns));
  let where = ` WHERE ${test}${random.chance(0.15) ? ` OR ${draft.condition(left)}` : ""}`;
  if (random.chance(kind.startsWith("scalar") ? 0.5 : 0.1)) {
    where = "";
    if (!kind.startsWith("scalar")) items.push(draft.item("p", test));
    else
      items.push(
        random.chance(0.5) ? draft.item(b.kind, scalar) : draft.item("b", `(SELECT COUNT(*) ${from})`),
      );
  }
  const sql = `SELECT @select FROM @in0 AS l${where}`;
  return draft.add(`${kind}${correlated ? ", correlated" : ""}`, [left, right], items, sql, {
    ...MERGED,
    updates: true,
  });
};

export const setOperation: BinaryMaker = (draft, left, right) => {
  const { random } = draft;
  const kind = random.pick([
    "UNION ALL",
    "UNION ALL",
    "UNION ALL",
    "UNION",
    "INTERSECT",
    "INTERSECT ALL",
    "EXCEPT",
    "EXCEPT ALL",
  ]);
  // Flink drops unread columns before these two, which changes what is equal.
  const most = ["INTERSECT ALL", "EXCEPT ALL"].includes(kind) ? 1 : 3;
  const pairs = random.repeat(1, most, () => draft.pair(left, right)).flatMap((pair) => (pair ? [pair] : []));
  if (pairs.length === 0 || plain(left).length === 0) return undefined;
  const [ours, theirs] = [timeOf(left), timeOf(right)];
  if (kind === "UNION ALL" && ours && theirs) pairs.push([ours, theirs]);
  const columns = pairs.map(([a]) => draft.item(a.kind, "", { isKey: a.isKey, isTime: a.isTime }));
  const first = pairs.map(([a], i) => `${a.name} AS ${columns[i]?.name ?? ""}`).join(", ");
  const both = `SELECT ${first} FROM @in0 ${kind} SELECT ${names(pairs.map(([, b]) => b))} FROM @in1`;
  const updates = left.updates || right.updates || kind !== "UNION ALL";
  return draft.add(kind, [left, right], carried(columns), `SELECT @select FROM (${both})`, {
    ...MERGED,
    updates,
  });
};
