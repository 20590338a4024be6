// Runs random scripts on both engines, and reports those that differ.
import type { Bench } from "../bench";
import { difference, tableOf } from "../results";
import { shrink } from "../shrink";
import { type Answer, type FlinkAnswers, type Job, onIsotope } from "./answers";
import { asBatch, hasWholeLogs } from "./batch";
import { knownFault } from "./known";
import { randomScript, type Script } from "./random-script";
import { spell, type Step } from "./script";

const VARIANTS = [["--threads=1"], ["--threads=1", "--batch-bytes=1"], ["--threads=3", "--batch-bytes=300"]];

const FAILURES = [
  "Isotope refuses",
  "Isotope fails",
  "Isotope differs from itself",
  "the engines differ",
] as const;

const BATCH_ONLY = "agree with Flink's batch mode only";

type Outcome =
  | (typeof FAILURES)[number]
  | "agree"
  | "agree on no rows"
  | typeof BATCH_ONLY
  | "have late rows, and Flink is wrong without them"
  | "show a known fault of Flink"
  | "only Flink fails"
  | "both fail"
  | "have no answer from Flink";

interface Verdict {
  outcome: Outcome;
  detail?: string;
}

const firstLine = (text: string) => text.slice(0, 200).split("\n")[0] ?? "";
const isDouble = (column: string) => /^[df]\d/.test(column);
const table = ({ changes }: Answer) => tableOf(changes, isDouble);
const fails = ({ outcome }: Verdict) => (FAILURES as readonly string[]).includes(outcome);

function jobOf({ steps, style }: Script): Job {
  const files = steps.flatMap(({ name, lines }) => (lines ? [[name, `${lines.join("\n")}\n`] as const] : []));
  return { script: spell(steps, style), files: Object.fromEntries(files) };
}

async function judge(bench: Bench, flink: FlinkAnswers, script: Script): Promise<Verdict> {
  const job = jobOf(script);
  const theirs = await flink.of(job);
  let first: Answer | undefined;
  for (const options of VARIANTS) {
    const ours = onIsotope(bench, job, "run", ...options);
    if (ours.error) {
      const detail = `${options.join(" ")}: ${ours.error}`;
      if (!/\(exit \d\)$/.test(ours.error) || first) return { outcome: "Isotope fails", detail };
      if (!theirs) return { outcome: "have no answer from Flink", detail };
      if (theirs.error) return { outcome: "both fail" };
      return { outcome: onIsotope(bench, job, "check").error ? "Isotope refuses" : "Isotope fails", detail };
    }
    const detail = difference(table(ours), table((first ??= ours)), [options.join(" "), "--threads=1"]);
    if (detail) return { outcome: "Isotope differs from itself", detail };
  }
  if (!theirs || !first) return { outcome: "have no answer from Flink" };
  if (theirs.error) return { outcome: "only Flink fails", detail: firstLine(theirs.error) };
  const detail = difference(table(first), table(theirs));
  if (!detail) return { outcome: table(first).size > 0 ? "agree" : "agree on no rows" };
  if (script.inOrder) {
    // No row is late for a batch, so it can only show that Flink is wrong about this script without them.
    const calm = await judge(bench, flink, { ...script, steps: script.inOrder, inOrder: undefined });
    return {
      outcome:
        calm.outcome === BATCH_ONLY
          ? "have late rows, and Flink is wrong without them"
          : "the engines differ",
      detail,
    };
  }
  const batch = await flink.of(jobOf({ ...script, steps: asBatch(script.steps) }));
  const confirmed = batch && !batch.error && !difference(table(first), table(batch));
  return { outcome: confirmed ? BATCH_ONLY : "the engines differ", detail };
}

async function report(
  bench: Bench,
  flink: FlinkAnswers,
  seed: number,
  script: Script,
  verdict: Verdict,
  budget: number,
) {
  const withSteps = (steps: unknown) => ({ ...script, steps: steps as Step[] });
  const steps = await shrink(
    script.steps,
    budget,
    (candidate) =>
      hasWholeLogs(candidate as Step[]) &&
      (verdict.outcome === "Isotope refuses" ||
        !onIsotope(bench, jobOf(withSteps(candidate)), "check").error),
    async (candidate) => {
      const found = await judge(bench, flink, withSteps(candidate));
      if (found.outcome === verdict.outcome) verdict = found;
      return found === verdict;
    },
  );
  const job = jobOf(withSteps(steps));
  console.log(
    `\nseed ${seed}: ${verdict.outcome}: ${verdict.detail ?? ""}\n${job.script}  its files are in ${bench.keep({ ...job.files, "job.sql": job.script })}`,
  );
}

const tally = (counts: Map<string, number>, key: string) => counts.set(key, (counts.get(key) ?? 0) + 1);
const describe = (counts: Map<string, number>) =>
  [...counts]
    .sort()
    .map(([name, count]) => `${name} ${count}`)
    .join(", ");

/** Returns the number of scripts that fail. */
export async function checkScripts(
  bench: Bench,
  flink: FlinkAnswers,
  seeds: Iterable<number>,
  shrinkBudget: number,
) {
  const [outcomes, features] = [new Map<string, number>(), new Map<string, number>()];
  let failures = 0;
  for (const seed of seeds) {
    const script = randomScript(seed);
    let verdict = await judge(bench, flink, script);
    if (verdict.outcome === "the engines differ" && knownFault(seed))
      verdict = { outcome: "show a known fault of Flink", detail: knownFault(seed) };
    tally(outcomes, verdict.outcome);
    if (fails(verdict)) await report(bench, flink, seed, script, verdict, shrinkBudget);
    else if (verdict.detail) console.log(`seed ${seed}: ${verdict.outcome}: ${verdict.detail}`);
    failures += Number(fails(verdict));
    if (verdict.outcome !== "agree") continue;
    const kinds = script.steps.flatMap(({ kind }) => kind.split(", "));
    for (const feature of new Set([...kinds, ...(script.inOrder ? ["late rows"] : [])]))
      tally(features, feature);
  }
  console.log(`scripts: ${describe(outcomes)}`);
  if (features.size > 0) console.log(`of those that agree on some rows: ${describe(features)}`);
  return failures;
}

/** Only has Flink answer, to fill the cache. */
export async function prepareScripts(flink: FlinkAnswers, seeds: Iterable<number>): Promise<number> {
  for (const seed of seeds) await flink.of(jobOf(randomScript(seed)));
  return 0;
}
