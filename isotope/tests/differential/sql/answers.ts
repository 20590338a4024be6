// Runs a script on either engine, and keeps Flink's answers in a folder, since they take far longer.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

import type { Bench } from "../bench";
import { readLines } from "../results";

/** A script that reads ${dir}/NAME for each of its files, and writes to standard output or under ${out}. */
export interface Job {
  script: string;
  files: Record<string, string>;
}

/** The changes of all its results together. */
export interface Answer {
  changes: string[];
  error?: string;
}

/** A line of a partitioned table is wrapped in an object with the folders of its partition. */
function linesUnder(path: string, partition = ""): string[] {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory())
    return readLines(path).map((line) => (partition ? JSON.stringify({ partition, line }) : line));
  const shown = readdirSync(path).filter((name) => !name.startsWith("."));
  return shown.flatMap((name) =>
    linesUnder(join(path, name), partition + (name.includes("=") ? `/${name}` : "")),
  );
}

function inFolder<T>(
  bench: Bench,
  { files }: Job,
  lookup: string,
  run: (params: Record<string, string>) => T,
) {
  const dir = bench.keep(files);
  const out = join(dir, "out");
  const written = () => {
    const lines = linesUnder(out);
    rmSync(dir, { recursive: true });
    return lines;
  };
  return { result: run({ dir, out, lookup }), written };
}

export function onIsotope(bench: Bench, job: Job, ...words: string[]): Answer {
  const files = { ...job.files, "job.sql": job.script };
  const { result, written } = inFolder(bench, { ...job, files }, "filesystem", (params) => {
    const used = Object.entries(params).filter(([name]) => job.script.includes(`\${${name}}`));
    return bench.isotope(
      ...words,
      join(params.dir ?? "", "job.sql"),
      ...used.map((pair) => `--set=${pair.join("=")}`),
    );
  });
  return { changes: [...result.text.split("\n").filter(Boolean), ...written()], error: result.error };
}

export class FlinkAnswers {
  /** With `onlyCached`, Flink is never started. */
  constructor(
    private readonly bench: Bench,
    private readonly cache?: string,
    private readonly onlyCached = false,
  ) {
    if (cache) mkdirSync(cache, { recursive: true });
  }

  async of(job: Job): Promise<Answer | undefined> {
    const path =
      this.cache && join(this.cache, createHash("sha256").update(JSON.stringify(job)).digest("hex"));
    if (path && existsSync(path)) return JSON.parse(readFileSync(path, "utf8")) as Answer;
    if (this.onlyCached) return undefined;
    const { result, written } = inFolder(this.bench, job, "assay-lookup", (params) =>
      this.bench.flink.query(
        job.script.replace(/\$\{(\w+)\}/g, (whole, name: string) => params[name] ?? whole),
        { "table.local-time-zone": "UTC" },
      ),
    );
    const { results, error } = await result;
    const answer = { changes: [...results.flatMap(({ rows = [] }) => rows), ...written()], error };
    if (path && !error?.startsWith("no reply")) {
      writeFileSync(`${path}.partial`, JSON.stringify(answer));
      renameSync(`${path}.partial`, path);
    }
    return answer;
  }
}
