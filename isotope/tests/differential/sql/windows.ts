// Steps in windows: aggregates by table function and by group window, rankings and joins.
import { type BinaryMaker, JOIN_TYPES, joinKind, MERGED, residual, someOf } from "./binary";
import {
  carried,
  type Draft,
  type Field,
  names,
  plain,
  type Relation,
  seconds,
  type StepMaker,
} from "./draft";
import { measures } from "./measures";
import { ranked, totalOrder } from "./relational";

const FIRED = { updates: false, ordered: false, timesDiffer: false, merged: false };
const BOUNDS: Field[] = ["window_start", "window_end"].map((name) => ({ name, kind: "t" }));

interface Shape {
  kind: string;
  /** By the names of the arguments. */
  intervals: [string, number][];
}

function shape(draft: Draft, kinds: string[]): Shape {
  const { random } = draft;
  const kind = random.pick(kinds);
  const step = random.pick([1, 2, 3, 5]);
  const size = step * random.between(1, 4);
  if (kind === "SESSION") return { kind, intervals: [["GAP", random.between(1, 3)]] };
  const intervals: Shape["intervals"] = [["SIZE", size]];
  if (kind !== "TUMBLE") intervals.unshift([kind === "HOP" ? "SLIDE" : "STEP", step]);
  if (random.chance(0.1) && !draft.zone) intervals.push(["OFFSET", random.pick([1, 2, -1])]);
  return { kind, intervals };
}

const label = ({ kind, intervals }: Shape) => kind + (intervals.at(-1)?.[0] === "OFFSET" ? ", offset" : "");

function call(draft: Draft, { kind, intervals }: Shape, time: Field, keys: Field[] = []): string {
  const by = keys.length > 1 ? `(${names(keys)})` : names(keys);
  const parts = [
    ["DATA", `TABLE @name0${kind === "SESSION" && by ? ` PARTITION BY ${by}` : ""}`],
    ["TIMECOL", `DESCRIPTOR(${time.name})`],
    ...intervals.map(([name, count]) => [name === "OFFSET" ? "`OFFSET`" : name, seconds(count)]),
  ];
  const named = draft.random.chance(0.2);
  const text = `${kind}(${parts.map((part) => (named ? part.join(" => ") : part[1])).join(", ")})`;
  return draft.random.chance(0.7) ? `TABLE(${text})` : text;
}

function aggregated(draft: Draft, from: Relation, window: Shape, bounds: Field[], time: Field): Relation {
  const { random } = draft;
  const keys = draft.keys(from, 0, 2);
  const cascades = bounds !== BOUNDS && random.chance(0.7);
  const rollup = window.kind !== "SESSION" && keys.length > 0 && random.chance(0.1);
  const items = [
    ...bounds.map((bound, i) => ({ ...bound, expression: BOUNDS[i]?.name ?? "" })),
    ...(cascades ? [draft.time("window_time")] : []),
    ...carried(keys),
    ...measures(draft, from, { distinct: true, filter: true }),
  ];
  const groups = [names(BOUNDS), cascades && "window_time", rollup ? `ROLLUP (${names(keys)})` : names(keys)];
  const where = window.kind !== "SESSION" && random.chance(0.15) ? ` WHERE ${draft.condition(from)}` : "";
  const sql = `SELECT @select FROM ${call(draft, window, time, keys)}${where} GROUP BY ${groups.filter(Boolean).join(", ")}`;
  return draft.add(label(window), [from], items, sql, FIRED);
}

export const windowAggregate: StepMaker = (draft, from) => {
  const time = draft.clock(from);
  const window = shape(draft, ["TUMBLE", "TUMBLE", "HOP", "CUMULATE", "SESSION"]);
  return time && aggregated(draft, from, window, [draft.item("t", ""), draft.item("t", "")], time);
};

export const groupWindow: StepMaker = (draft, from) => {
  const { random } = draft;
  const time = draft.clock(from);
  if (!time) return undefined;
  const kind = random.pick(["TUMBLE", "HOP", "SESSION"]);
  const lengths = kind === "HOP" ? [random.between(1, 3), random.between(3, 8)] : [random.between(1, 4)];
  const given = `(${[time.name, ...lengths.map(seconds)].join(", ")})`;
  const keys = draft.keys(from, 0, 2);
  const items = [draft.item("t", `${kind}_START${given}`), draft.item("t", `${kind}_END${given}`)];
  if (random.chance(0.6)) items.push(draft.time(`${kind}_ROWTIME${given}`));
  items.push(...carried(keys), ...measures(draft, from, { distinct: true, filter: true }));
  const groups = [kind + given, ...keys.map(({ name }) => name)];
  const sql = `SELECT @select FROM @in0 GROUP BY ${random.some(groups, 3, 3).join(", ")}`;
  return draft.add(`group window ${kind}`, [from], items, sql, FIRED);
};

/** With the columns window_start and window_end: the rows of each window, or its groups. */
function windowed(draft: Draft, from: Relation, window: Shape, time: Field, grouped: boolean): Relation {
  if (grouped) return aggregated(draft, from, window, BOUNDS, time);
  const items = carried([...BOUNDS, ...from.columns]);
  return draft.add(label(window), [from], items, `SELECT @select FROM ${call(draft, window, time)}`);
}

const withoutBounds = (from: Relation) => ({ ...from, columns: from.columns.slice(BOUNDS.length) });

function renameBounds(draft: Draft, from: Relation): Relation {
  const bounds = BOUNDS.map(({ name }) => draft.item("t", name));
  const rest = withoutBounds(from).columns.map((column) => ({ ...column, isTime: false }));
  return draft.add("functions", [from], [...bounds, ...carried(rest)], "SELECT @select FROM @in0");
}

const FIXED = ["TUMBLE", "TUMBLE", "HOP", "CUMULATE"];

export const windowRows: StepMaker = (draft, from) => {
  const time = draft.clock(from);
  return (
    time && {
      ...renameBounds(draft, windowed(draft, from, shape(draft, FIXED), time, false)),
      ordered: false,
    }
  );
};

export const windowRank: StepMaker = (draft, from) => {
  const { random } = draft;
  const time = draft.clock(from);
  if (!time) return undefined;
  const deduplicates = (from.ordered || from.timesDiffer) && random.chance(0.4);
  const input = windowed(draft, from, shape(draft, FIXED), time, !deduplicates && random.chance(0.5));
  const own = withoutBounds(input);
  const keys = draft.keys(own, 0, 1);
  const by = `PARTITION BY ${names([...BOUNDS, ...keys])} ORDER BY`;
  if (deduplicates) {
    const window = `${by} ${time.name} ${random.pick(["ASC", "DESC"])}`;
    return renameBounds(
      draft,
      ranked(
        draft,
        "window deduplication",
        input,
        input.columns,
        window,
        random.pick(["= 1", "<= 1"]),
        FIRED,
      ),
    );
  }
  const order = random.some(
    plain(own).filter((column) => !keys.includes(column)),
    1,
    3,
  );
  if (order.length === 0) return undefined;
  const window = `${by} ${totalOrder(draft, order)}`;
  const test = random.pick(["<= 1", "<= 2", "< 4", "= 2"]);
  return renameBounds(
    draft,
    ranked(draft, "window top-N", input, [...BOUNDS, ...keys, ...order], window, test, FIRED),
  );
};

export const windowJoin: BinaryMaker = (draft, first, second) => {
  const { random } = draft;
  const window = shape(draft, FIXED);
  const grouped = random.chance(0.4);
  const [left, right] = [first, second].map((side) => {
    const time = draft.clock(side);
    return time && withoutBounds(windowed(draft, side, window, time, grouped));
  });
  if (!left || !right) return undefined;
  draft.races ||= !grouped;
  const [a, b] = draft.pair(left, right) ?? [];
  const equal = BOUNDS.map(({ name }) => `l.${name} = r.${name}`).join(" AND ");
  const on = equal + (a && b ? ` AND l.${a.name} = r.${b.name}${residual(draft, left, right)}` : "");
  const items = [...BOUNDS.map(({ name }) => draft.item("t", `l.${name}`)), ...carried(someOf(draft, left))];
  const type = random.pick([...JOIN_TYPES, "SEMI", "ANTI"]);
  let rest = `WHERE ${type === "ANTI" ? "NOT " : ""}EXISTS (SELECT * FROM @in1 AS r WHERE ${on})`;
  if (JOIN_TYPES.includes(type)) {
    rest = `${type} JOIN @in1 AS r ON ${on}`;
    items.push(...carried(someOf(draft, right)));
  }
  return draft.add(
    joinKind(type, "window join"),
    [left, right],
    items,
    `SELECT @select FROM @in0 AS l ${rest}`,
    MERGED,
  );
};
