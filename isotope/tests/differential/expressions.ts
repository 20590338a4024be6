// Gives both engines the very text of each line of expressions.txt, and compares its type and its values.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Bench } from "./bench";
import { canonical, readRows, type Row } from "./results";

const SCHEMA = Object.entries({
  INT: "id i j k",
  BIGINT: "b c",
  DOUBLE: "d e",
  "DECIMAL(10, 2)": "m",
  "DECIMAL(20, 8)": "n",
  "DECIMAL(38, 10)": "w",
  STRING: "s r x",
  "TIMESTAMP(3)": "t u",
  BOOLEAN: "p q",
}).flatMap(([type, names]) => names.split(" ").map((name) => ({ name, type })));

const PER_JOB = 60;

/** An expression's type, and its value for each row. */
type Outcome = { type: string; values: Row[string][] } | { error: string };

function onIsotope(bench: Bench, data: string, expression: string): Outcome {
  const out = bench.path("jsonl");
  const plan = bench.writePlan([
    { kind: "FileSource", path: data, schema: SCHEMA },
    { kind: "Map", inputs: [0], select: [{ name: "v", expression }] },
    { kind: "FileSink", inputs: [1], path: out },
  ]);
  const { error } = bench.isotope("run", plan, "--threads=1");
  if (error) return { error };
  const type = /\bv ([A-Z]+(\([\d, ]+\))?)/.exec(bench.isotope("explain", plan).text)?.[1] ?? "";
  return { type, values: readRows(out).map((row) => row.v ?? null) };
}

/** One job for all, or for each half if it fails. */
async function onFlink(bench: Bench, data: string, expressions: string[]): Promise<Outcome[]> {
  const out = bench.path("out");
  const select = expressions.map((text, i) => `${text} AS v${i}, TYPEOF(${text}) AS t${i}`);
  const error = await bench.flink.run(`
    SET 'table.local-time-zone' = 'UTC';
    CREATE TABLE edges (${SCHEMA.map(({ name, type }) => `${name} ${type}`).join(", ")})
    WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '${data}');
    CREATE TABLE results WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '${out}')
    AS SELECT ${select.join(", ")} FROM edges;`);
  if (error && expressions.length === 1) return [{ error }];
  if (error) {
    const half = expressions.length >> 1;
    const first = await onFlink(bench, data, expressions.slice(0, half));
    return [...first, ...(await onFlink(bench, data, expressions.slice(half)))];
  }
  const rows = readRows(out);
  return expressions.map((_, i) => ({
    type: String(rows[0]?.[`t${i}`])
      .replace(" NOT NULL", "")
      .replace(/^(VAR)?CHAR.*/, "STRING"),
    values: rows.map((row) => row[`v${i}`] ?? null),
  }));
}

function differences(expression: string, inputs: Row[], isotope: Outcome, flink: Outcome): string[] {
  if ("error" in flink) return [`Flink fails: ${flink.error.slice(0, 200)}`];
  if ("error" in isotope) return [`Isotope fails: ${isotope.error}`];
  const read = SCHEMA.filter(({ name }) => new RegExp(`\\b${name}\\b`).test(expression));
  const found = inputs.flatMap((input, row) => {
    const [ours, theirs] = [isotope, flink].map(({ type, values }) =>
      canonical(values[row], type === "DOUBLE"),
    );
    const given = read.map(({ name }) => `${name}=${JSON.stringify(input[name])}`).join(" ");
    return ours === theirs ? [] : [`${given}: ${String(ours)} in Isotope, ${String(theirs)} in Flink`];
  });
  if (isotope.type !== flink.type) found.unshift(`${isotope.type} in Isotope, ${flink.type} in Flink`);
  return [...new Set(found)];
}

/** Returns the number of expressions that differ. */
export async function checkExpressions(bench: Bench, list: string): Promise<number> {
  const data = join(bench.source, "isotope/tests/differential/edge-rows.jsonl");
  const inputs = readRows(data);
  const expressions = readFileSync(list, "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("--"));
  let failures = 0;
  for (let first = 0; first < expressions.length; first += PER_JOB) {
    const some = expressions.slice(first, first + PER_JOB);
    for (const [i, flink] of (await onFlink(bench, data, some)).entries()) {
      const expression = some[i] ?? "";
      const found = differences(expression, inputs, onIsotope(bench, data, expression), flink);
      if (found.length > 0) console.log([expression, ...found.slice(0, 5)].join("\n    "));
      failures += Number(found.length > 0);
    }
  }
  console.log(`${expressions.length} expressions over ${inputs.length} rows: ${failures} differ`);
  return failures;
}
