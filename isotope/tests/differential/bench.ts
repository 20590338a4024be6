// What every check works with: the two engines and a folder for their files.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Flink } from "./flink";

/** An element of a JSON plan. */
export interface PlanNode {
  kind: string;
  inputs?: number[];
  [property: string]: unknown;
}

export class Bench {
  readonly dir = mkdtempSync(join(tmpdir(), "isotope-differential-"));
  readonly flink: Flink;
  private files = 0;

  constructor(
    readonly source: string,
    readonly build: string,
    patienceMs: number,
  ) {
    this.flink = new Flink(build, this.dir, patienceMs);
  }

  /** A path that nothing has yet. */
  path(extension: string): string {
    return join(this.dir, `${++this.files}.${extension}`);
  }

  write(extension: string, text: string): string {
    const path = this.path(extension);
    writeFileSync(path, text);
    return path;
  }

  /** Returns a new folder with these files. */
  keep(files: Record<string, string>): string {
    const dir = this.path("files");
    mkdirSync(dir);
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    return dir;
  }

  writePlan(nodes: PlanNode[]): string {
    const lines = nodes.map((node) => JSON.stringify(node));
    return this.write("json", `{"format": 1, "nodes": [\n${lines.join(",\n")}\n]}\n`);
  }

  /** Its services keep their files here, apart from any that the user has up. Throws if it fails. */
  assay(...words: string[]): string {
    const env = { ...process.env, TMPDIR: this.dir };
    return execFileSync(join(this.build, "bin/assay"), words, { encoding: "utf8", env, stdio: "pipe" });
  }

  isotope(...words: string[]): { text: string; error?: string } {
    const run = spawnSync(join(this.build, "bin/isotope"), words, {
      encoding: "utf8",
      timeout: 600_000,
      maxBuffer: Infinity,
    });
    if (run.error) throw run.error;
    if (run.status === 0) return { text: run.stdout };
    return {
      text: run.stdout,
      error: `${run.stderr.trim()} (${run.signal ?? `exit ${String(run.status)}`})`,
    };
  }
}
