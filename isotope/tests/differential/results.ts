// Reads the results of both engines into one form, and says how two tables differ.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Numbers keep their text, behind a #: JavaScript's own would round them. */
export type Row = Record<string, string | boolean | null>;

/** How many times each row is in the table, by its text. */
export type Table = Map<string, number>;

const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** Isotope writes a file, and Flink a folder whose hidden files are unfinished. */
export function readLines(path: string): string[] {
  if (!existsSync(path)) return [];
  if (statSync(path).isDirectory())
    return readdirSync(path).flatMap((name) => (name.startsWith(".") ? [] : readLines(join(path, name))));
  return readFileSync(path, "utf8").split("\n").filter(Boolean);
}

export function parseRow(line: string): Row {
  return JSON.parse(line.replace(TOKEN, (t) => (t.startsWith('"') ? t : `"#${t}"`))) as Row;
}

export function readRows(path: string): Row[] {
  return readLines(path).map(parseRow);
}

/** A double to nine digits. Any other value must be spelled alike by both engines. */
export function canonical(value: Row[string] | undefined, isDouble: boolean): string {
  if (!isDouble || typeof value !== "string" || !value.startsWith("#")) return JSON.stringify(value ?? null);
  const number = Number(value.slice(1));
  return Math.abs(number) < 1e-9 ? "0" : String(Number(number.toPrecision(9)));
}

/** Isotope marks a retraction with "_retract", and Flink wraps every change as Debezium does. */
function asChange(line: Row): [Row, number] {
  const { _retract, ...row } = line;
  if (!("op" in line && "before" in line && "after" in line)) return [row, _retract ? -1 : 1];
  return [(line.after ?? line.before) as unknown as Row, line.after ? 1 : -1];
}

export function readTable(path: string, isDouble?: (column: string) => boolean): Table {
  return tableOf(readLines(path), isDouble);
}

export function tableOf(changes: string[], isDouble: (column: string) => boolean = () => false): Table {
  const table: Table = new Map();
  for (const [row, count] of changes.map(parseRow).map(asChange)) {
    const cells = Object.entries(row).map(([name, value]) => `${name}=${canonical(value, isDouble(name))}`);
    const text = cells.join(" ");
    const total = (table.get(text) ?? 0) + count;
    if (total === 0) table.delete(text);
    else table.set(text, total);
  }
  return table;
}

function surplus(of: Table, over: Table): string[] {
  return [...of].filter(([row, count]) => count > (over.get(row) ?? 0)).map(([row]) => row);
}

/** Undefined if the tables are equal. */
export function difference(
  ours: Table,
  theirs: Table,
  [we, they] = ["Isotope", "Flink"],
): string | undefined {
  const [extra, missing] = [surplus(ours, theirs).sort(), surplus(theirs, ours).sort()];
  const counts = `${ours.size} distinct rows from ${we} and ${theirs.size} from ${they}`;
  if (extra.length + missing.length === 0)
    return ours.size === theirs.size ? undefined : `a row was retracted but never inserted: ${counts}`;
  const kind = missing.length === 0 ? "extra" : extra.length === 0 ? "missing" : "different";
  return [
    `rows ${kind}: ${counts}`,
    ...extra.slice(0, 3).map((row) => `  only ${we}: ${row}`),
    ...missing.slice(0, 3).map((row) => `  only ${they}: ${row}`),
  ].join("\n");
}
