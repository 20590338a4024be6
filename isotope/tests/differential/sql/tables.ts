// Random tables with their rows: streams in JSON and CSV, change logs, tables to look up, VALUES and datagen.
import type { Random } from "../random";
import { KEYS, type Kind, START, timestamp, TYPES } from "../random-data";
import { type Draft, type Field, names, type Relation, seconds } from "./draft";

/** A column with its type, and the JSON of the values that it may have. */
type Stored = Field & { type: string; values: string[] };

const words = (text: string) => text.split(" ");

const SCALARS: typeof TYPES = {
  ...TYPES,
  TINYINT: ["i", words("0 1 -1 2 5 127")],
  SMALLINT: ["i", words("0 1 2 -7 300 32767")],
  FLOAT: ["d", words("0 1 1.5 -2.25 8")],
  "VARCHAR(20)": ["s", words('"a" "b" "abc" "a,b"')],
};

/** Each map has one entry at most, since the order of several is not defined. */
const OTHERS: Omit<Stored, "name" | "kind">[] = [
  {
    type: "ARRAY<INT>",
    values: words("[] [1] [1,2,3] [2,2] [0,null,3]"),
    nested: [
      ["i", "@[1]"],
      ["i", "@[3]"],
      ["i", "CARDINALITY(@)"],
      ["p", "ARRAY_CONTAINS(@, 2)"],
      ["f", "ARRAY_DISTINCT(@)"],
    ],
    unnests: ["i"],
  },
  {
    type: "ARRAY<ROW<label STRING, amount BIGINT>>",
    values: words('[] [{"label":"a","amount":1}] [{"label":"b","amount":2},{"label":null,"amount":4}]'),
    nested: [
      ["i", "CARDINALITY(@)"],
      ["s", "@[1].label"],
      ["f", "@[2]"],
    ],
    unnests: ["s", "b"],
  },
  {
    type: "MAP<STRING, INT>",
    values: words('{} {"a":1} {"a":null} {"b":2}'),
    nested: [
      ["i", "@['a']"],
      ["i", "CARDINALITY(@)"],
      ["f", "MAP_KEYS(@)"],
    ],
    unnests: ["s", "i"],
  },
  {
    type: "ROW<label STRING, part ROW<amount INT, flags ARRAY<BOOLEAN>>>",
    values: words('{"label":"a","part":{"amount":1,"flags":[true]}} {"label":"b"} {"part":{"amount":3}}'),
    nested: [
      ["s", "@.label"],
      ["i", "@.part.amount"],
      ["p", "@.part.flags[1]"],
      ["f", "@.part"],
    ],
  },
  {
    type: "DATE",
    values: words('"2024-02-29" "1999-12-31" "2025-01-01"'),
    nested: [
      ["b", "YEAR(@)"],
      ["s", "CAST(@ + INTERVAL '1' MONTH AS STRING)"],
      ["p", "@ < DATE '2025-01-01'"],
    ],
  },
  {
    type: "TIME(0)",
    values: words('"00:00:00" "12:30:59"'),
    nested: [
      ["b", "MINUTE(@)"],
      ["s", "CAST(@ AS STRING)"],
    ],
  },
  { type: "BYTES", values: words('"" "YWJj"'), nested: [["s", "DECODE(@, 'UTF-8')"]] },
  {
    type: "TIMESTAMP(6)",
    values: ['"2024-02-29 23:59:59.999999"', '"2024-03-01 00:00:00.000001"'],
    nested: [
      ["t", "CAST(@ AS TIMESTAMP(3))"],
      ["s", "CAST(@ AS STRING)"],
    ],
  },
  {
    type: "TIMESTAMP_LTZ(3)",
    values: ['"2024-02-29 23:59:59.5Z"', '"2024-03-10 07:30:00Z"'],
    nested: [
      ["t", "CAST(@ AS TIMESTAMP(3))"],
      ["s", "DATE_FORMAT(@, 'MM-dd HH:mm')"],
    ],
  },
];

function column(draft: Draft, types: typeof TYPES, kinds?: Kind[]): Stored {
  const choices = Object.entries(types).filter(([, [kind]]) => kinds?.includes(kind) ?? true);
  const [type, [kind, values]] = draft.random.pick(choices);
  const nulls = Array<string>(draft.random.pick([0, 1, 1, 2])).fill("null");
  return { name: draft.name(kind), kind, type, values: [...values, ...nulls], isKey: types === KEYS };
}

const cells = (random: Random, columns: Stored[]) => columns.map(({ values }) => random.pick(values));
const declare = (columns: Stored[]) => columns.map(({ name, type }) => `${name} ${type}`);
const json = (columns: Field[], row: string[]) =>
  `{${columns.map(({ name }, i) => `"${name}":${row[i] ?? "null"}`).join(",")}}`;

function csv(row: string[]): string {
  const quote = (text: string) => `"${text.replaceAll('"', '""').replaceAll("\n", " ")}"`;
  const cell = (value: string) => (value.startsWith('"') ? quote(JSON.parse(value) as string) : value);
  return row.map((value) => (value === "null" ? "NULL" : cell(value))).join(",");
}

function addTable(
  draft: Draft,
  kind: string,
  parts: string[],
  options: string,
  lines: string[],
  facts: Partial<Relation>,
) {
  const name = draft.name("table");
  const statements = draft.zone ? [`SET 'table.local-time-zone' = '${draft.zone}'`] : [];
  const path = `'path' = '\${dir}/${name}'`;
  const like = draft.random.chance(0.1);
  const body = `(${parts.join(", ")})\n  WITH (${options}${like ? "" : `, ${path}`})`;
  statements.push(`CREATE TABLE ${name}${like ? "model" : ""} ${body}`);
  if (like) statements.push(`CREATE TABLE ${name} WITH (${path}) LIKE ${name}model`);
  draft.steps.push({ kind: like ? `${kind}, LIKE` : kind, name, ddl: statements.join(";\n"), lines });
  const step = draft.steps.length - 1;
  return { step, columns: [], updates: false, ordered: true, timesDiffer: false, merged: false, ...facts };
}

/** The stored column that event time comes from, the clauses that make it, and how a time is written. */
function eventTime(draft: Draft, delay: number) {
  const time = draft.time("");
  const watermark = `WATERMARK FOR ${time.name} AS ${time.name}${delay > 0 ? ` - ${seconds(delay / 1000)}` : ""}`;
  if (!draft.zone)
    return { time, stored: time, parts: [`${time.name} TIMESTAMP(3)`], watermark, write: timestamp };
  const stored: Field = { name: draft.name("b"), kind: "b" };
  const parts = [`${stored.name} BIGINT`, `${time.name} AS TO_TIMESTAMP_LTZ(${stored.name}, 3)`];
  return { time, stored, parts, watermark, write: String };
}

/**
 * Multiples of 250 ms: Flink sends a watermark at once if it moves by over 200 ms, so its clock decides nothing.
 * Each is above the watermark, and they are all different if `differ`.
 */
function eventTimes(random: Random, delay: number, differ: boolean): number[] {
  const step = random.pick([250, 500, 1000]);
  let latest = START;
  const times = random.repeat(8, 36, () => {
    latest += step * random.between(Number(differ || delay === 0), (random.chance(0.1) ? 7000 : 1000) / step);
    return latest - step * random.between(0, Math.max(0, delay / step - 1));
  });
  return differ ? [...new Set(times)] : times;
}

/** It has a text and an INT with few values, so that any two streams can be joined. */
export function stream(draft: Draft, timesDiffer = draft.random.chance(0.5)): Relation {
  const { random } = draft;
  const isCsv = random.chance(0.2);
  const delay = random.pick([0, 1000, 4000]);
  const { time, stored, parts, watermark, write } = eventTime(draft, delay);
  const columns = [column(draft, KEYS, ["i"]), column(draft, KEYS, ["s"])];
  columns.push(
    ...random.repeat(0, 1, () => column(draft, KEYS)),
    ...random.repeat(1, 3, () => column(draft, SCALARS)),
  );
  for (const other of random.some(OTHERS, 0, isCsv ? 0 : 2))
    columns.push({ ...other, name: draft.name("n"), kind: "f", values: [...other.values, "null"] });
  const lines = eventTimes(random, delay, timesDiffer).map((millis) => {
    const row = [write(millis), ...cells(random, columns)];
    return isCsv ? csv(row) : json([stored, ...columns], row);
  });
  parts.push(...declare(columns));
  const fields: Field[] = [time, ...columns];
  if (random.chance(0.2)) {
    const kind = random.pick<Kind>(["i", "s", "m"]);
    fields.push(draft.item(kind, ""));
    parts.push(`${names(fields.slice(-1))} AS ${draft.expression(columns, kind, 1)}`);
  }
  if (random.chance(0.05)) {
    fields.push(draft.item("s", ""));
    parts.push(`${names(fields.slice(-1))} STRING NOT NULL METADATA FROM 'file.name'`);
  }
  const format = isCsv ? "'csv', 'csv.null-literal' = 'NULL'" : "'json'";
  const options = `'connector' = 'filesystem', 'format' = ${format}`;
  return addTable(draft, isCsv ? "csv" : "json", [...parts, watermark], options, lines, {
    columns: fields,
    timesDiffer,
  });
}

/** Its first column is the key. With `versioned` it has event time, and no row is deleted. */
export function changeLog(
  draft: Draft,
  keyKind: Kind = draft.random.pick(["i", "s"]),
  versioned = false,
): Relation {
  const { random } = draft;
  const key = column(draft, KEYS, [keyKind]);
  const rest = [column(draft, KEYS), ...random.repeat(1, 2, () => column(draft, SCALARS))];
  const { time, stored, parts, watermark, write } = eventTime(draft, 0);
  const current = new Map<string, string>();
  const lines = eventTimes(random, 0, true).map((millis) => {
    const id = random.pick(key.values.filter((value) => value !== "null"));
    const before = current.get(id);
    const deletes = before && !versioned && random.chance(0.25);
    const after = json(
      [key, ...rest, ...(versioned ? [stored] : [])],
      [id, ...cells(random, rest), write(millis)],
    );
    if (deletes) current.delete(id);
    else current.set(id, after);
    const op = deletes ? "d" : before ? "u" : random.pick(["c", "r"]);
    return `{"before":${before ?? "null"},"after":${deletes ? "null" : after},"op":"${op}"}`;
  });
  const clauses = [...declare([key, ...rest]), ...(versioned ? [...parts, watermark] : [])];
  if (versioned || random.chance(0.7)) clauses.push(`PRIMARY KEY (${key.name}) NOT ENFORCED`);
  const options = "'connector' = 'filesystem', 'format' = 'debezium-json'";
  const columns = [key, ...rest, ...(versioned ? [time] : [])];
  return addTable(draft, "debezium-json", clauses, options, lines, { columns, updates: true });
}

/** Its first column is the one to look up. Some values have several rows, and some none. */
export function lookupTable(draft: Draft, key: Kind): Relation {
  const columns = [column(draft, KEYS, [key]), column(draft, KEYS), column(draft, SCALARS)];
  const lines = draft.random.repeat(2, 6, () => json(columns, cells(draft.random, columns)));
  return addTable(draft, "json", declare(columns), "'connector' = '${lookup}', 'format' = 'json'", lines, {
    columns,
  });
}

export function values(draft: Draft): Relation {
  const { random } = draft;
  const row = () =>
    [
      ["0", "1", "2", "3", "CAST(NULL AS INT)"],
      ["'a'", "'b'", "''", "'abc'"],
      ["1.5", "2.25", "10"],
    ].map((choices) => random.pick(choices));
  const rows = ["(1, 'a', 0.5)", ...random.repeat(1, 5, () => `(${row().join(", ")})`)];
  const items = (["i", "s", "m"] as const).map((kind, i) => draft.item(kind, `v.c${i}`, { isKey: i < 2 }));
  return draft.add("VALUES", [], items, `SELECT @select FROM (VALUES ${rows.join(", ")}) AS v (c0, c1, c2)`);
}

export function sequence(draft: Draft): Relation {
  const [name, counter, key] = [
    draft.name("table"),
    draft.item("b", ""),
    draft.item("i", "", { isKey: true }),
  ];
  const field = `'fields.${counter.name}`;
  const range = `${field}.start' = '0', ${field}.end' = '${draft.random.between(3, 20)}'`;
  const ddl = `CREATE TABLE ${name} (${counter.name} BIGINT, ${key.name} AS CAST(MOD(${counter.name}, 3) AS INT))
  WITH ('connector' = 'datagen', ${field}.kind' = 'sequence', ${range})`;
  draft.steps.push({ kind: "datagen", name, ddl });
  const step = draft.steps.length - 1;
  return { step, columns: [counter, key], updates: false, ordered: false, timesDiffer: false, merged: false };
}
