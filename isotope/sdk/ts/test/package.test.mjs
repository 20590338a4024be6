// The npm tarball, unpacked into an empty project: its types, its JSX runtime and its command.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath, URL } from "node:url";

import { folderWith } from "./workspace.mjs";

const SDK = fileURLToPath(new URL("..", import.meta.url));

const project = folderWith({
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true,
      module: "node16",
      lib: ["es2022"],
      jsx: "react-jsx",
      jsxImportSource: "@isotope/dsl",
    },
  }),
  "copy.tsx": `import { ConsoleSink, Field, FileSource, Pipeline, Schema } from "@isotope/dsl";
export default (
  <Pipeline name="copy">
    <FileSource path="in" schema={Schema({ fields: { id: Field.INT() } })}><ConsoleSink /></FileSource>
  </Pipeline>
);`,
  "print.cjs": 'console.log(JSON.stringify(require("@isotope/dsl").toPlan(require("./copy.js").default)));',
});

function run(command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: project, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

test("tsc and the package's own command give the same nodes", () => {
  const installed = join(project, "node_modules/@isotope/dsl");
  mkdirSync(installed, { recursive: true });
  const [{ filename }] = JSON.parse(run("npm", "pack", "--json", "--ignore-scripts", SDK));
  run("tar", "--extract", "--strip-components=1", "--file", filename, "--directory", installed);
  // Its one dependency is linked, so that the test needs no registry.
  symlinkSync(join(SDK, "node_modules/esbuild"), join(project, "node_modules/esbuild"));

  run(process.execPath, join(SDK, "node_modules/typescript/bin/tsc"));
  const viaTsc = JSON.parse(run(process.execPath, "print.cjs"));
  const viaCommand = JSON.parse(run(process.execPath, join(installed, "dist/cli.js"), "copy.tsx"));
  assert.deepEqual(viaTsc.nodes, [
    { kind: "FileSource", path: "in", schema: [{ name: "id", type: "INT" }] },
    { kind: "ConsoleSink", inputs: [0] },
  ]);
  assert.deepEqual(viaCommand.nodes, viaTsc.nodes);
});
