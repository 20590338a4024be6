// Runs the SQL test cases on Flink, to check their expected tables or to record them.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import type { Bench } from "./bench";
import { type CaseFile, readCaseFile, saveTables, type SqlCase } from "./case-file";
import { finalRows, rowKey } from "./final-table";
import { Random } from "./random";
import { difference, readLines, type Table } from "./results";

export interface CaseOptions {
  /** Without any, every file. */
  files: string[];
  /** Runs only the cases that expect nothing yet, and saves Flink's tables. */
  record: boolean;
  /** Runs only this many cases, chosen with a fixed seed. */
  sample: number;
}

interface Answer {
  /** Changes, by folder. */
  outputs: Map<string, string[]>;
  updates?: boolean;
  error?: string;
}

const expectsError = ({ flags }: SqlCase) => flags.has("refused") || flags.has("error");
const isBlank = (test: SqlCase) => test.tables.size === 0 && !expectsError(test);

async function runCase(bench: Bench, test: SqlCase, folders: Record<string, string>): Promise<Answer> {
  const out = bench.path("out");
  const params: Record<string, string> = { ...folders, out, lookup: "assay-lookup" };
  const script = test.script.replace(
    /\$\{(\w+)\}/g,
    (whole, name: string) => params[name]?.replaceAll("'", "''") ?? whole,
  );
  const { results, error } = await bench.flink.query(script, { "table.local-time-zone": "UTC" });
  const written = isBlank(test) && existsSync(out) ? readdirSync(out).sort() : [...test.tables.keys()];
  const outputs = new Map(written.filter(Boolean).map((name) => [name, readLines(join(out, name))]));
  const { rows, updates } = results.at(-1) ?? {};
  if (rows) outputs.set("", rows);
  return { outputs, updates, error };
}

function counted(rows: string[]): Table {
  const table: Table = new Map();
  for (const key of rows.map(rowKey)) table.set(key, (table.get(key) ?? 0) + 1);
  return table;
}

/** Undefined if Flink's answer is the expected one. */
function judge(test: SqlCase, { outputs, updates, error }: Answer): string | undefined {
  if (expectsError(test)) return error ? undefined : "Flink gives no error";
  if (error) return `Flink fails: ${error.slice(0, 400)}`;
  if (test.tables.size === 0) return "it expects no rows and no error";
  if (updates && test.flags.has("appends")) return "Flink's plan updates";
  for (const [folder, expected] of test.tables) {
    const changes = outputs.get(folder);
    if (!changes) return "it has no bare SELECT";
    const actual = finalRows(changes);
    const change = difference(counted(expected), counted(actual), ["the case", "Flink"]);
    if (change) return change;
    if (test.flags.has("ordered") && actual.map(rowKey).join() !== expected.map(rowKey).join())
      return "Flink gives the rows in another order";
  }
  return undefined;
}

function record(test: SqlCase, { outputs }: Answer): void {
  for (const [folder, changes] of outputs) {
    const rows = finalRows(changes);
    test.tables.set(folder, test.flags.has("ordered") ? rows : rows.sort());
    if (rows.length === 0) console.log(`"${test.name}": note that Flink's table is empty`);
  }
}

function writeInputs(bench: Bench, { inputs }: CaseFile): string {
  const dir = bench.path("in");
  for (const [name, text] of inputs) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

/** Returns the number of cases that fail. */
export async function checkCases(bench: Bench, options: CaseOptions): Promise<number> {
  const folder = join(bench.source, "isotope/tests/sql");
  const data = join(folder, "data");
  const every = readdirSync(folder).flatMap((name) => (name.endsWith(".test") ? [join(folder, name)] : []));
  const files = (options.files.length > 0 ? options.files : every).map((path) => readCaseFile(path, data));
  const runnable = files
    .flatMap(({ cases }) => cases)
    .filter((test) => !test.flags.has("differs") && (!options.record || isBlank(test)));
  const count = Math.min(options.sample, runnable.length);
  const chosen = new Set(new Random(1).some(runnable, count, count));
  let failures = 0;
  for (const file of files) {
    const dir = writeInputs(bench, file);
    const passed: SqlCase[] = [];
    for (const test of file.cases.filter((each) => chosen.has(each))) {
      let problem: string | undefined;
      try {
        const answer = await runCase(bench, test, { dir, data });
        if (options.record) record(test, answer);
        problem = judge(test, answer);
      } catch (failure) {
        problem = String(failure);
      }
      if (problem) console.log(`${file.path}:${test.line}: ${test.name}: ${problem}`);
      else passed.push(test);
      failures += Number(problem !== undefined);
    }
    if (options.record) saveTables(file, passed);
  }
  console.log(`${chosen.size} SQL cases on Flink: ${failures} fail`);
  return failures;
}
