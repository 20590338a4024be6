// Random calls of aggregate functions.
import type { Kind } from "../random-data";
import { type Draft, type Item, plain, type Relation } from "./draft";

export interface Allowed {
  distinct?: boolean;
  filter?: boolean;
  /** The rows reach the function in one order. */
  order?: boolean;
}

function measure(draft: Draft, from: Relation, allowed: Allowed): [Kind, string] {
  const { random } = draft;
  const columns = plain(from);
  if (columns.length === 0 || random.chance(0.2)) return ["b", "COUNT(*)"];
  const { name, kind } = random.pick(columns);
  const value = random.chance(0.15) ? draft.expression(columns, kind, 1) : name;
  const distinct = allowed.distinct && random.chance(0.25) ? "DISTINCT " : "";
  const calls: [Kind, string][] = [
    ["b", `COUNT(${distinct}${value})`],
    [kind, `${random.pick(["MIN", "MAX"])}(${value})`],
  ];
  const sum: [Kind, string] = [kind, `SUM(${distinct}${value})`];
  if ("ibmd".includes(kind)) calls.push(sum, sum, [kind === "d" ? "f" : kind, `AVG(${value})`]);
  if (allowed.order && kind !== "t") calls.push([kind, `${random.pick(["FIRST", "LAST"])}_VALUE(${value})`]);
  if (allowed.order && kind === "s") calls.push(["s", `LISTAGG(${value}${random.pick(["", ", '|'"])})`]);
  return random.pick(calls);
}

export function measures(draft: Draft, from: Relation, allowed: Allowed): Item[] {
  return draft.random.repeat(1, 3, () => {
    const [kind, call] = measure(draft, from, allowed);
    const filter =
      allowed.filter && draft.random.chance(0.15) ? ` FILTER (WHERE ${draft.condition(from)})` : "";
    return draft.item(kind, call + filter, { isKey: call.startsWith("COUNT") });
  });
}
