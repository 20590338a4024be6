// Runs random pipelines on Isotope and, exported, on Flink, and reports those that differ.
import type { Bench } from "./bench";
import { Coverage } from "./coverage";
import { knownFault } from "./known";
import { Random, withLateLines } from "./random";
import { type Case, randomCase } from "./random-pipeline";
import { difference, readTable, type Table } from "./results";
import { shrink } from "./shrink";

/** One batch on one thread, then a row at a time, then small batches on more threads than rows need. */
const VARIANTS = [
  ["--threads=1"],
  ["--threads=1", "--batch-bytes=1"],
  ["--threads=2", "--batch-bytes=300"],
  ["--threads=5", "--batch-bytes=1000"],
];

const SHOWN_ROWS = 6;

/** This many pipelines must between them cover everything. */
const ENOUGH_TO_COVER = 300;

interface Verdict {
  rows: number;
  plan: string;
  failure?: { kind: string; detail: string };
}

const isDouble = (column: string) => /^((left|right)\.)?[df]\d/.test(column);

function writeCase(bench: Bench, nodes: Case, withData: boolean): { plan: string; out: string } {
  const out = bench.path("out");
  const plan = bench.writePlan([
    ...nodes.map(({ lines, ...node }) =>
      lines ? { ...node, path: withData ? bench.write("jsonl", `${lines.join("\n")}\n`) : "none" } : node,
    ),
    { kind: "FileSink", inputs: [nodes.length - 1], path: out },
  ]);
  return { plan, out };
}

/** Moves a few rows of each file further down, unless the race of two inputs would decide which are late in Flink. */
function withLateRows(nodes: Case, random: Random): Case {
  const has = (kind: string) => nodes.some((node) => node.kind === kind);
  if (has("IntervalJoin") || (has("Union") && has("SessionWindow")) || random.chance(0.3)) return nodes;
  return nodes.map((node) => (node.lines ? { ...node, lines: withLateLines(node.lines, random) } : node));
}

/** Any failure but a refusal is kept, for `judge` to report. */
function accepts(bench: Bench, nodes: Case): boolean {
  return !bench.isotope("export", writeCase(bench, nodes, false).plan).error?.endsWith("(exit 2)");
}

async function judge(bench: Bench, nodes: Case): Promise<Verdict> {
  const { plan, out } = writeCase(bench, nodes, true);
  const fail = (kind: string, detail: string) => ({ rows: 0, plan, failure: { kind, detail } });
  let first: Table | undefined;
  for (const options of VARIANTS) {
    const { error } = bench.isotope("run", plan, ...options);
    if (error) return fail("Isotope fails", `${options.join(" ")}: ${error}`);
    const table = readTable(out, isDouble);
    const change = difference(table, (first ??= table), [options.join(" "), "--threads=1"]);
    if (change) return fail("Isotope differs from itself", change);
  }
  const exported = writeCase(bench, nodes, true);
  const script = bench.isotope("export", exported.plan);
  const error = script.error ?? (await bench.flink.run(script.text));
  if (error) return fail("Flink fails", error.slice(0, 300));
  const change = difference(first ?? new Map(), readTable(exported.out, isDouble));
  return change ? fail("the engines differ", change) : { rows: first?.size ?? 0, plan };
}

async function report(bench: Bench, seed: number, nodes: Case, verdict: Verdict, budget: number) {
  const small = await shrink(
    nodes,
    verdict.failure?.detail.startsWith("no reply") ? 0 : budget,
    (candidate) => accepts(bench, candidate),
    async (candidate) => {
      const found = await judge(bench, candidate);
      if (found.failure?.kind === verdict.failure?.kind) verdict = found;
      return found === verdict;
    },
  );
  const { failure, plan } = verdict;
  console.log(`\nseed ${seed}: ${failure?.kind}: ${failure?.detail}\n  the shrunken case is ${plan}:`);
  for (const { lines = [], ...node } of small) {
    console.log(`    ${JSON.stringify(node)}`);
    for (const line of lines.slice(0, SHOWN_ROWS)) console.log(`      ${line}`);
    if (lines.length > SHOWN_ROWS) console.log(`      and ${lines.length - SHOWN_ROWS} more rows`);
  }
}

/** Returns the number of pipelines that fail, and of features that none has. */
export async function checkPipelines(bench: Bench, seeds: Iterable<number>, shrinkBudget: number) {
  const counts = { pipelines: 0, empty: 0, known: 0, failures: 0, last: 0 };
  const coverage = new Coverage();
  for (const seed of seeds) {
    const inOrder = randomCase(seed, (candidate) => accepts(bench, candidate));
    const nodes = withLateRows(inOrder, new Random(-seed));
    const verdict = await judge(bench, nodes);
    const known = verdict.failure?.kind === "Flink fails" && knownFault(nodes, verdict.failure.detail);
    if (known) console.log(`seed ${seed}: a known fault of Flink: ${known}`);
    else if (verdict.failure) await report(bench, seed, nodes, verdict, shrinkBudget);
    if (verdict.rows > 0) coverage.add(nodes, bench.isotope("explain", verdict.plan).text);
    counts.pipelines++;
    counts.last = seed;
    if (verdict.failure) counts[known ? "known" : "failures"]++;
    counts.empty += Number(!verdict.failure && verdict.rows === 0);
  }
  console.log(
    `${counts.pipelines} pipelines, up to seed ${counts.last}: ${counts.failures} fail, ${counts.known} meet a known fault, ${counts.empty} agree on no rows`,
  );
  console.log(`of those that agree on some rows: ${coverage.describe()}`);
  const gaps = counts.pipelines < ENOUGH_TO_COVER ? [] : coverage.gaps();
  if (gaps.length > 0) console.log(`no pipeline covers ${gaps.join(", ")}`);
  return counts.failures + gaps.length;
}
