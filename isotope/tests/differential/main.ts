// Checks Isotope against real Flink. docs/flink.md says how to run it.
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { Bench } from "./bench";
import { checkCases } from "./cases";
import { checkCluster } from "./cluster";
import { checkExpressions } from "./expressions";
import { checkNexmark } from "./nexmark";
import { checkPipelines } from "./pipelines";
import { FlinkAnswers } from "./sql/answers";
import { checkScripts, prepareScripts } from "./sql/check";
import { checkOfficial } from "./sql/official";

/** The exit status that CTest is told to take for that. */
const SKIPPED = 77;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    build: { type: "string", default: "build" },
    source: { type: "string", default: "." },
    seeds: { type: "string", default: "1-30" },
    seconds: { type: "string", default: "Infinity" },
    shrink: { type: "string", default: "60" },
    patience: { type: "string", default: "300" },
    list: { type: "string" },
    cache: { type: "string" },
    "only-cached": { type: "boolean", default: false },
    record: { type: "boolean", default: false },
    sample: { type: "string", default: "Infinity" },
  },
});

/** "1-30,77". Stops early once --seconds have passed. */
function* seeds(): Generator<number> {
  for (const range of String(values.seeds).split(",")) {
    const [first = NaN, last = first] = range.split("-").map(Number);
    if (!(first <= last)) throw new Error(`--seeds takes numbers and ranges such as 1-30,77, not ${range}`);
    for (let seed = first; seed <= last && process.uptime() < Number(values.seconds); seed++) yield seed;
  }
}

const files = positionals.filter((word) => word.endsWith(".test"));
const answers = (bench: Bench) => new FlinkAnswers(bench, values.cache, values["only-cached"]);

/** Each returns its number of failures. */
const CHECKS: Record<string, (bench: Bench) => Promise<number>> = {
  expressions: (bench) => checkExpressions(bench, seeds(), values.list),
  pipelines: (bench) => checkPipelines(bench, seeds(), Number(values.shrink)),
  scripts: (bench) => checkScripts(bench, answers(bench), seeds(), Number(values.shrink)),
  prepare: (bench) => prepareScripts(answers(bench), seeds()),
  nexmark: checkNexmark,
  official: (bench) => checkOfficial(bench, answers(bench), process.env.NEXMARK_REPOSITORY ?? ""),
  cluster: checkCluster,
  cases: (bench) =>
    checkCases(bench, { files, record: values.record === true, sample: Number(values.sample) }),
};

const checks = positionals.filter((word) => !files.includes(word)).map((name) => CHECKS[name]);
if (checks.length === 0 || checks.includes(undefined)) {
  console.error(
    `usage: differential.mjs ${Object.keys(CHECKS).join("|")}... [--seeds 1-30,77] [--seconds N] [--cache DIR [--only-cached]] [--record] [--sample N] [FILE.test]...`,
  );
  process.exit(2);
}
if (positionals.includes("official") && !process.env.NEXMARK_REPOSITORY) {
  console.log("skipped: NEXMARK_REPOSITORY does not name a checkout of github.com/nexmark/nexmark");
  process.exit(SKIPPED);
}
const bench = new Bench(
  resolve(String(values.source)),
  resolve(String(values.build)),
  1000 * Number(values.patience),
);
let failures = 0;
try {
  for (const check of checks) failures += (await check?.(bench)) ?? 0;
} finally {
  await bench.flink.stop();
}
if (failures === 0) rmSync(bench.dir, { recursive: true });
process.exitCode = Number(failures > 0);
