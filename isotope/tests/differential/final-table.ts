// Folds lines of output, with nested values, into the table that they leave. ../final_table.c is its twin.
import { parseRow } from "./results";

const RETRACTION = '{"_retract":true,';
const CHANGE = /^\{"before":(?:null,"after":(\{.*\}),"op":"c"|(\{.*\}),"after":null,"op":"d")\}$/;

function sortKeys(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Equal for two spellings of one row. */
export function rowKey(line: string): string {
  try {
    return line.startsWith("{") ? JSON.stringify(parseRow(line), sortKeys) : line;
  } catch {
    return line;
  }
}

/** In the order of their inserts. Throws if a row is retracted that is not there. */
export function finalRows(changes: string[]): string[] {
  const rows: { line: string; key: string }[] = [];
  for (const change of changes) {
    const [, inserted = change, deleted] = CHANGE.exec(change) ?? [];
    const retracted = change.startsWith(RETRACTION) ? `{${change.slice(RETRACTION.length)}` : deleted;
    if (retracted === undefined) {
      rows.push({ line: inserted, key: rowKey(inserted) });
      continue;
    }
    const index = rows.map(({ key }) => key).lastIndexOf(rowKey(retracted));
    if (index < 0) throw new Error(`${retracted} was retracted before it was emitted`);
    rows.splice(index, 1);
  }
  return rows.map(({ line }) => line);
}
