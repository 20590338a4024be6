// Steps over one input that need no time: filters, projections, UNNEST, groups and rankings.
import { KINDS } from "../random-data";
import {
  carried,
  type Draft,
  type Field,
  names,
  plain,
  type Relation,
  type StepMaker,
  timeless,
} from "./draft";
import { measures } from "./measures";

const REGROUPED = { updates: true, ordered: false, timesDiffer: false };

export const filter: StepMaker = (draft, from) =>
  draft.add(
    "WHERE",
    [from],
    carried(from.columns),
    `SELECT @select FROM @in0 WHERE ${draft.condition(from)}`,
  );

export const project: StepMaker = (draft, from) => {
  const { random } = draft;
  const kept = from.columns.filter(
    ({ isTime, isKey }) => isTime === true || random.chance(isKey ? 0.9 : 0.5),
  );
  const computed = random.repeat(1, 3, () => {
    const kind = random.pick([...KINDS, "s", "f"] as const);
    return draft.item(
      kind,
      draft.expression(
        from.columns.filter((c) => c.kind !== "f"),
        kind,
        random.between(1, 2),
      ),
    );
  });
  const fields = from.columns.flatMap(({ name, nested = [] }) =>
    random.some(nested, 1, 2).map(([kind, form]) => draft.item(kind, form.replace("@", `x.${name}`))),
  );
  const items = [...carried(kept), ...computed, ...fields];
  return draft.add(
    fields.length > 0 ? "functions, nested fields" : "functions",
    [from],
    items,
    "SELECT @select FROM @in0 AS x",
  );
};

export const unnest: StepMaker = (draft, from) => {
  const { random } = draft;
  const list = from.columns.find(({ unnests }) => unnests);
  const text = plain(from).find(({ kind }) => kind === "s");
  if (!list && !text) return undefined;
  const made = (list?.unnests ?? ["s"]).map((kind) => draft.item(kind, "", { isKey: true }));
  const numbered = random.chance(0.2);
  if (numbered) made.push(draft.item("i", "", { isKey: true }));
  const argument = list ? `x.${list.name}` : `SPLIT(x.${text?.name ?? ""}, ',')`;
  const call = `UNNEST(${argument})${numbered ? " WITH ORDINALITY" : ""} AS u (${names(made)})`;
  const join = random.pick([`, ${call}`, ` CROSS JOIN ${call}`, ` LEFT JOIN ${call} ON TRUE`]);
  const items = carried([...from.columns, ...made]);
  return draft.add("UNNEST", [from], items, `SELECT @select FROM @in0 AS x${join}`, { timesDiffer: false });
};

export const distinct: StepMaker = (draft, from) => {
  const keys = draft.keys(from, 1, 3);
  if (keys.length === 0) return undefined;
  return draft.add("DISTINCT", [from], carried(keys), "SELECT DISTINCT @select FROM @in0", REGROUPED);
};

export const aggregate: StepMaker = (draft, from) => {
  const { random } = draft;
  const keys = carried(draft.keys(from, Number(random.chance(0.85)), 2));
  if (random.chance(0.15) && plain(from).length > 0)
    keys.push(draft.item("p", `(${random.pick(plain(from)).name} IS NULL)`, { isKey: true }));
  const items = [
    ...keys,
    ...measures(draft, from, { distinct: true, filter: true, order: from.ordered && !from.updates }),
  ];
  const group = keys.length > 0 ? ` GROUP BY ${keys.map(({ expression }) => expression).join(", ")}` : "";
  const having = random.chance(0.2) ? ` HAVING COUNT(*) ${random.pick(["> 1", "< 5", "<> 2"])}` : "";
  const kind = `${group ? "GROUP BY" : "one group"}${having && ", HAVING"}`;
  return draft.add(kind, [from], items, `SELECT @select FROM @in0${group}${having}`, REGROUPED);
};

export const groupingSets: StepMaker = (draft, from) => {
  const { random } = draft;
  const keys = draft.keys(from, 1, 3);
  if (keys.length === 0) return undefined;
  const kind = random.pick(["ROLLUP", "CUBE", "GROUPING SETS"]);
  const sets = new Set(
    [keys, ...random.repeat(1, 2, () => keys.filter(() => random.chance(0.5)))].map(
      (set) => `(${names(set)})`,
    ),
  );
  const items = [...carried(keys), ...measures(draft, from, { distinct: true, filter: true })];
  if (random.chance(0.5))
    items.push(draft.item("b", `GROUPING(${names(random.some(keys, 1, 2))})`, { isKey: true }));
  const list = kind === "GROUPING SETS" ? [...sets].join(", ") : names(keys);
  return draft.add(kind, [from], items, `SELECT @select FROM @in0 GROUP BY ${kind} (${list})`, REGROUPED);
};

/** Rows that tie in this order are equal in all of `columns`. */
export function totalOrder(draft: Draft, columns: Field[]): string {
  const direction = () =>
    draft.random.pick(["", " ASC", " DESC", " DESC", " NULLS LAST", " DESC NULLS FIRST"]);
  return columns.map(({ name }) => name + direction()).join(", ");
}

/** Keeps the rows whose ROW_NUMBER over `window` passes `test`, by a subquery or by QUALIFY, where Flink can plan it. */
export function ranked(
  draft: Draft,
  kind: string,
  from: Relation,
  columns: Field[],
  window: string,
  test: string,
  facts: Partial<Relation>,
) {
  const place = draft.item("b", "place", { isKey: true });
  const call = `ROW_NUMBER() OVER (${window})`;
  const items = carried(columns);
  if (!kind.endsWith("deduplication") && draft.random.chance(0.35))
    return draft.add(
      `${kind}, QUALIFY`,
      [from],
      items,
      `SELECT @select FROM @in0 QUALIFY ${call} ${test}`,
      facts,
    );
  if (draft.random.chance(0.5)) items.push(place);
  const sql = `SELECT @select FROM (SELECT *, ${call} AS place FROM @in0) WHERE place ${test}`;
  return draft.add(kind, [from], items, sql, facts);
}

export const partition = (keys: Field[]) => (keys.length > 0 ? `PARTITION BY ${names(keys)} ` : "");

/** Flink's top 1 is often wrong, unless it is written with BETWEEN. */
export const topN: StepMaker = (draft, from) => {
  const { random } = draft;
  const keys = draft.keys(from, 0, 2);
  const [first, ...rest] = random.some(
    plain(from).filter((column) => !keys.includes(column)),
    1,
    4,
  );
  if (!first) return undefined;
  const test = random.pick(["BETWEEN 0 AND 1", "<= 2", "<= 3", "< 4", "= 2", "BETWEEN 2 AND 4"]);
  const order = totalOrder(draft, [first, ...rest]);
  return ranked(
    draft,
    "top-N",
    from,
    [...keys, first, ...rest],
    `${partition(keys)}ORDER BY ${order}`,
    test,
    REGROUPED,
  );
};

export const limit: StepMaker = (draft, from) => {
  const { random } = draft;
  const columns = random.some(plain(from), 1, 4);
  if (columns.length === 0) return undefined;
  const count = random.between(2, 8);
  const clause = random.pick([`LIMIT ${count}`, `LIMIT ${count} OFFSET 2`, `FETCH FIRST ${count} ROWS ONLY`]);
  const sql = `SELECT @select FROM @in0 ORDER BY ${totalOrder(draft, columns)} ${clause}`;
  return draft.add("ORDER BY with LIMIT", [from], carried(timeless(columns)), sql, REGROUPED);
};
