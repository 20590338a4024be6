// Exports every NEXMark query, and holds its results on Flink to Isotope's.
import { readdirSync } from "node:fs";
import { join } from "node:path";

import type { Bench } from "./bench";
import { difference, readRows, readTable } from "./results";

export const STREAMS = ["person", "auction", "bid"];

/** Two minutes of event time, so that windows of every query close along the way. */
export function generateEvents(bench: Bench): string {
  const dir = bench.path("events");
  bench.assay("nexmark", "generate", "--out", dir, "--events", "24000", "--rate", "200");
  return dir;
}

/** Runs a query on both engines. Returns where their results are, or throws. */
export async function runQuery(
  bench: Bench,
  query: string,
  params: string[],
  settings?: Record<string, string>,
) {
  const [ours, theirs] = [bench.path("jsonl"), bench.path("out")];
  const act = (command: string, out: string) => {
    const file = join(bench.source, "suites/nexmark/tsx", `${query}.tsx`);
    const { text, error } = bench.isotope(
      command,
      file,
      ...[...params, `out=${out}`].map((p) => `--set=${p}`),
    );
    if (error) throw new Error(`${query}: ${error}`);
    return text;
  };
  act("run", ours);
  const error = await bench.flink.run(act("export", theirs), settings);
  if (error) throw new Error(`${query} on Flink: ${error}`);
  return { ours, theirs };
}

export function compareResults(ours: string, theirs: string): string | undefined {
  const table = readTable(ours);
  return table.size === 0 ? "no rows" : difference(table, readTable(theirs));
}

/** q12's windows follow each engine's clock, and Flink drops the one that is open when its input ends. */
function compareCounts(ours: string, theirs: string): string | undefined {
  const unseen = new Map<unknown, number>();
  for (const [path, sign] of [
    [ours, 1],
    [theirs, -1],
  ] as const)
    for (const { bidder, bid_count } of readRows(path))
      unseen.set(bidder, (unseen.get(bidder) ?? 0) + sign * Number(String(bid_count).slice(1)));
  if (readRows(theirs).length === 0) return "no rows";
  return [...unseen.values()].some((count) => count < 0) ? "Flink counts more bids than Isotope" : undefined;
}

/** Returns the number of queries that differ. */
export async function checkNexmark(bench: Bench): Promise<number> {
  const events = generateEvents(bench);
  const inputs = STREAMS.map((name) => `${name}=${join(events, `${name}.jsonl`)}`);
  const files = readdirSync(join(bench.source, "suites/nexmark/tsx")).filter((name) => name.endsWith(".tsx"));
  const variants: Record<string, string[]> = { q5: ["top_n=3"], q12: ["window_size=5ms"] };
  let failures = 0;
  for (const query of files.map((name) => name.replace(".tsx", ""))) {
    const { ours, theirs } = await runQuery(bench, query, [...inputs, ...(variants[query] ?? [])]);
    const problem = (query === "q12" ? compareCounts : compareResults)(ours, theirs);
    console.log(`${query}: ${problem ?? `${readTable(theirs).size} distinct rows agree`}`);
    failures += Number(problem !== undefined);
  }
  return failures;
}
