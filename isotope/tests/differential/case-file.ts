// Reads a file of SQL test cases, whose format is in ../sql/README.md, and adds recorded tables to one.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface SqlCase {
  name: string;
  line: number;
  /** With the set-up before it. */
  script: string;
  /** By folder. Standard output is "". */
  tables: Map<string, string[]>;
  flags: Set<string>;
  /** The number of its last line. */
  end: number;
}

export interface CaseFile {
  path: string;
  text: string;
  inputs: Map<string, string>;
  cases: SqlCase[];
}

interface Section {
  kind: string;
  argument: string;
  body: string[];
  line: number;
  end: number;
}

const FLAGS = /^--- (refused|error|appends|ordered|late|explains|never-explains|differs)$/;

function sections(text: string): Section[] {
  const found: Section[] = [];
  text.split("\n").forEach((line, index) => {
    const [, kind, argument = ""] = /^((?:===|---) \S+) *(.*)/.exec(line) ?? [];
    if (kind) found.push({ kind, argument, body: [], line: index + 1, end: index + 1 });
    const section = found.at(-1);
    if (kind || !section || line.startsWith("# ")) return;
    section.body.push(line);
    if (line) section.end = index + 1;
  });
  for (const { body } of found) while (body.at(-1) === "") body.pop();
  return found;
}

export function readCaseFile(path: string, data: string): CaseFile {
  const file: CaseFile = { path, text: readFileSync(path, "utf8"), inputs: new Map(), cases: [] };
  let setup = "";
  for (const { kind, argument, body, line, end } of sections(file.text)) {
    const text = body.map((each) => `${each}\n`).join("");
    const last = file.cases.at(-1);
    if (kind === "=== file" && !file.inputs.has(argument)) file.inputs.set(argument, text);
    else if (kind === "=== setup") setup += text;
    else if (kind === "=== include") setup += readFileSync(join(data, argument), "utf8");
    else if (kind === "=== reset") setup = "";
    else if (kind === "=== case")
      file.cases.push({
        name: argument,
        line,
        script: setup + text,
        tables: new Map(),
        flags: new Set(),
        end,
      });
    else if (last && kind === "--- rows") last.tables.set(argument, body);
    else if (last && FLAGS.test(kind) && body.length === 0) last.flags.add(kind.slice(4));
    else throw new Error(`${path}:${line}: "${kind} ${argument}" is unknown, repeated or out of place`);
    if (last && kind.startsWith("---")) last.end = end;
  }
  return file;
}

/** Writes the tables of `recorded`, which had none, into the file. */
export function saveTables({ path, text }: CaseFile, recorded: SqlCase[]): void {
  if (readFileSync(path, "utf8") !== text)
    throw new Error(`${path} changed while Flink ran: record it again`);
  const lines = text.split("\n");
  for (const { tables, end } of [...recorded].reverse())
    lines.splice(end, 0, ...[...tables].flatMap(([folder, rows]) => [`--- rows ${folder}`.trim(), ...rows]));
  writeFileSync(path, lines.join("\n"));
}
