// Gives both engines each line of expressions.txt, and compares its type and its values on fixed and random rows.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import type { Bench } from "./bench";
import { Random } from "./random";
import { Edges } from "./random-edges";
import { readRows, type Row } from "./results";

const SCHEMA = Object.entries({
  INT: "id i j k",
  BIGINT: "b c",
  DOUBLE: "d e",
  "DECIMAL(10, 2)": "m",
  "DECIMAL(20, 8)": "n",
  "DECIMAL(38, 10)": "w",
  STRING: "s r x l f ft g gt y z",
  "TIMESTAMP(3)": "t u o",
  BOOLEAN: "p q",
}).flatMap(([type, names]) => names.split(" ").map((name) => ({ name, type })));

const PER_JOB = 60;
const ROWS_PER_SEED = 20;
const SHOWN_ROWS = 8;

/** The engines' logarithms and sines may differ in their last bits. */
const TOLERANCE = 1e-14;

/** An expression's type, and its value for each row. */
type Outcome = { type: string; values: Row[string][] } | { error: string };

/** Runs all of the expressions in one job: to their types and the output's rows, or to an error. */
type Engine = (expressions: string[]) => Promise<{ types: string[]; rows: Row[] } | string>;

const isotope =
  (bench: Bench, data: string): Engine =>
  (expressions) => {
    const out = bench.path("jsonl");
    const plan = bench.writePlan([
      { kind: "FileSource", path: data, schema: SCHEMA },
      {
        kind: "Map",
        inputs: [0],
        select: expressions.map((expression, i) => ({ name: `v${i}`, expression })),
      },
      { kind: "FileSink", inputs: [1], path: out },
    ]);
    const { error } = bench.isotope("run", plan, "--threads=1");
    const columns = bench.isotope("explain", plan).text.matchAll(/\bv\d+ ([A-Z]+(\([\d, ]+\))?)/g);
    return Promise.resolve(
      error ?? { types: [...columns].map((match) => match[1] ?? ""), rows: readRows(out) },
    );
  };

const flink =
  (bench: Bench, data: string): Engine =>
  async (expressions) => {
    const out = bench.path("out");
    const select = expressions.map((text, i) => `${text} AS v${i}, TYPEOF(${text}) AS t${i}`);
    const error = await bench.flink.run(`
      SET 'table.local-time-zone' = 'UTC';
      CREATE TABLE edges (${SCHEMA.map(({ name, type }) => `${name} ${type}`).join(", ")})
      WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '${data}');
      CREATE TABLE results WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '${out}')
      AS SELECT ${select.join(", ")} FROM edges;`);
    if (error) return error;
    const rows = readRows(out);
    const typeOf = (i: number) => String(rows[0]?.[`t${i}`]).replace(" NOT NULL", "");
    return { types: expressions.map((_, i) => typeOf(i).replace(/^(VAR)?CHAR.*/, "STRING")), rows };
  };

/** One job for all, or for each half if it fails. */
async function evaluate(engine: Engine, expressions: string[]): Promise<Outcome[]> {
  const result = await engine(expressions);
  if (typeof result !== "string")
    return expressions.map((_, i) => ({
      type: result.types[i] ?? "",
      values: result.rows.map((row) => row[`v${i}`] ?? null),
    }));
  if (expressions.length === 1) return [{ error: result }];
  const half = expressions.length >> 1;
  const first = await evaluate(engine, expressions.slice(0, half));
  return [...first, ...(await evaluate(engine, expressions.slice(half)))];
}

function agree(ours: Row[string] | undefined, theirs: Row[string] | undefined, type: string): boolean {
  if (ours === theirs || type !== "DOUBLE") return ours === theirs;
  const [a = NaN, b = NaN] = [ours, theirs].map((value) => Number(/^#(.*)/.exec(String(value))?.[1]));
  return Math.abs(a - b) <= TOLERANCE * Math.abs(b);
}

function differences(expression: string, inputs: Row[], ours: Outcome, theirs: Outcome): string[] {
  if ("error" in theirs) return [`Flink fails: ${theirs.error.slice(0, 200)}`];
  if ("error" in ours) return [`Isotope fails: ${ours.error}`];
  const code = expression.replace(/'[^']*'/g, "");
  const read = SCHEMA.filter(({ name }) => new RegExp(`\\b${name}\\b`).test(code));
  const found = inputs.flatMap((input, row) => {
    const [a, b] = [ours.values[row], theirs.values[row]];
    if (a !== undefined && agree(a, b, ours.type)) return [];
    const given = read.map(({ name }) => `${name}=${JSON.stringify(input[name])}`).join(" ");
    return [`${given}: ${JSON.stringify(a)} in Isotope, ${JSON.stringify(b)} in Flink`];
  });
  if (ours.type !== theirs.type) found.unshift(`${ours.type} in Isotope, ${theirs.type} in Flink`);
  return [...new Set(found)];
}

function writeRows(bench: Bench, seeds: Iterable<number>): string {
  const lines = [...seeds].flatMap((seed) => {
    const edges = new Edges(new Random(seed));
    return Array.from({ length: ROWS_PER_SEED }, () => {
      const cells = Object.entries(edges.row()).map(([name, json]) => `"${name}":${json}`);
      return `{${cells.join(",")}}\n`;
    });
  });
  const fixed = readFileSync(join(bench.source, "isotope/tests/differential/edge-rows.jsonl"), "utf8");
  return bench.write("jsonl", fixed + lines.join(""));
}

/** The functions in the engine's tables that neither a line nor a SQL case calls. */
function untested(bench: Bench, lines: string[]): string[] {
  const folder = join(bench.source, "isotope/src/expr");
  const code = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const entries = code.join("").matchAll(/^ {4}(?:\{"(\w+)", "[a-z?|+]*",|X\((\w+),)/gm);
  const names = [...entries].map((match) => match[1] ?? match[2] ?? "");
  const cases = join(bench.source, "isotope/tests/sql");
  const scripts = readdirSync(cases).flatMap((name) =>
    name.endsWith(".test") ? readFileSync(join(cases, name), "utf8") : [],
  );
  const calls = (name: string) =>
    [...lines, ...scripts].some((text) => new RegExp(`\\b${name}[ (),[]`).test(text));
  return names.filter((name) => name !== "NEGATE" && !calls(name));
}

/** Returns the number of expressions that differ, and of functions that none has. */
export async function checkExpressions(
  bench: Bench,
  seeds: Iterable<number>,
  list?: string,
): Promise<number> {
  const data = writeRows(bench, seeds);
  const inputs = readRows(data);
  const lines = readFileSync(list ?? join(bench.source, "isotope/tests/differential/expressions.txt"), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("--"));
  let failures = 0;
  for (let first = 0; first < lines.length; first += PER_JOB) {
    const some = lines.slice(first, first + PER_JOB);
    const side = (which: number) => some.map((line) => line.split(" <=> ").at(which) ?? "");
    const ours = await evaluate(isotope(bench, data), side(0));
    for (const [i, theirs] of (await evaluate(flink(bench, data), side(-1))).entries()) {
      const found = differences(some[i] ?? "", inputs, ours[i] ?? { error: "no result" }, theirs);
      if (found.length > 0)
        console.log([`${some[i]}: ${found.length} rows`, ...found.slice(0, SHOWN_ROWS)].join("\n    "));
      failures += Number(found.length > 0);
    }
  }
  const gaps = list ? [] : untested(bench, lines);
  console.log(`${lines.length} expressions over ${inputs.length} rows: ${failures} differ`);
  if (gaps.length > 0) console.log(`no expression calls ${gaps.join(", ")}`);
  return failures + gaps.length;
}
