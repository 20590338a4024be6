// The command, run as the engine runs it, on files with no project around them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath, URL } from "node:url";

import { folderWith, pipeline, PRELUDE } from "./workspace.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const COPY = pipeline("<In><Out /></In>");

function run(files, ...args) {
  const cwd = folderWith(files);
  return { cwd, ...spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: "utf8", timeout: 60_000 }) };
}

function planFrom({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

test("a setting may hold anything after its first equals sign, and the last one wins", () => {
  const files = { "p.tsx": PRELUDE + pipeline('<In path={param("in")}><Out /></In>') };
  const plan = planFrom(run(files, "--set", "in=first", "p.tsx", '--set=in=a=b "c"'));
  assert.equal(plan.nodes[0].path, 'a=b "c"');
});

test("imports resolve, and a neighbouring project's settings do no harm", () => {
  const result = run(
    {
      "tsconfig.json":
        '{ "extends": "./gone", "compilerOptions": { "jsx": "preserve", "jsxImportSource": "preact" } }',
      "node_modules/@isotope/dsl/index.js": 'throw new Error("another copy");',
      "node_modules/old/index.js": 'exports.name = require("node:path").basename("/x/old");',
      "lib/sink.tsx": `import { FileSink } from "@isotope/dsl";
export const sink = <FileSink path={import.meta.dirname} />;`,
      "jobs/p.tsx":
        PRELUDE +
        pipeline(
          "<In path={await Promise.resolve(name)}>{sink}</In>",
          'import { sink } from "../lib/sink"; import { name } from "old";',
        ),
    },
    "jobs/p.tsx",
  );
  const { nodes, locations } = planFrom(result);
  assert.deepEqual(
    nodes.map(({ path }) => path),
    ["old", join(result.cwd, "lib")],
  );
  assert.equal(locations[1], "lib/sink.tsx:2:21");
});

test("what the pipeline prints or leaves running does not touch the plan", () => {
  const noise = 'console.log("one"); process.stdout.write("two"); setInterval(() => {}, 1000);';
  const result = run({ "p.tsx": PRELUDE + noise + COPY }, "p.tsx");
  assert.equal(planFrom(result).nodes.length, 2);
  assert.equal(result.stderr, "one\ntwo");
});

test("a plan larger than a pipe's buffer arrives whole", () => {
  const files = { "p.tsx": PRELUDE + pipeline('<In path={"x".repeat(500_000)}><Out /></In>') };
  assert.equal(planFrom(run(files, "p.tsx")).nodes[0].path.length, 500_000);
});

const failures = {
  "a syntax error": ["\nexport default <Pipeline>", /^p\.tsx:2:26: Unexpected end of file/],
  "a mistyped import": [
    'import { Fitler } from "@isotope/dsl"; Fitler();',
    /^p\.tsx:1:10: .*"Fitler".*did you mean.*"Filter"/,
  ],
  "a missing import": ['import "./gone";', /^p\.tsx:1:8: Could not resolve "\.\/gone"\n$/],
  "an element that was not imported": [
    "\nexport default <Filter />;",
    /^p\.tsx:2:\d+: ReferenceError: Filter is not defined; import it from "@isotope\/dsl"\n$/,
  ],
  "JavaScript's own Map": ["export default <Map />;", /^p\.tsx:1:16: <Map> must be imported/],
  "an exception": ['function f() {\n  throw new Error("no");\n}\nf();', /^p\.tsx:2:9: Error: no\n$/],
  "no default export": ["export const x = 1;", /^p\.tsx: .* <Pipeline>, but it has no default export\n$/],
  "another default export": [
    `${PRELUDE}export default <In />;`,
    /but it exports the element <FileSource>\n$/,
  ],
  "an endless wait": ["await new Promise(() => {});", /never settles/],
  "a missing file": ["", /^gone\.tsx: no such file\n$/, ["gone.tsx"]],
  "a setting with no value": ["", /--set takes NAME=VALUE, not "x"/, ["p.tsx", "--set", "x"]],
  "no file": ["", /^usage: /, []],
};

for (const [name, [source, message, args = ["p.tsx"]]] of Object.entries(failures)) {
  test(`${name} gives one message and status 2`, () => {
    const { status, stdout, stderr } = run({ "p.tsx": source }, ...args);
    assert.match(stderr, message);
    assert.deepEqual([status, stdout], [2, ""]);
  });
}
