// Writes pipelines into scratch folders, outside any project, and compiles them.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";

import { compile } from "../dist/compile.js";
import sdk from "../dist/index.js";

const root = realpathSync(mkdtempSync(join(tmpdir(), "isotope-dsl-")));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** One line, so that a test's own code starts on line 2. */
export const PRELUDE =
  `import { ${Object.keys(sdk).join(", ")} } from "@isotope/dsl"; ` +
  "const Row = Schema({ fields: { id: Field.BIGINT(), at: Field.TIMESTAMP(3) } }); " +
  "const In = ({ path = 'in', children }) => <FileSource path={path} schema={Row}>{children}</FileSource>; " +
  "const Out = ({ path = 'out' }) => <FileSink path={path} />;\n";

/** A new folder that holds `files`. Its name has characters that careless quoting would trip on. */
export function folderWith(files) {
  const folder = mkdtempSync(join(root, "it's (a) 100% café #"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A file's text: `before`, then a pipeline of `body`. */
export function pipeline(body, before = "") {
  return `${before} export default <Pipeline name="test">${body}</Pipeline>;`;
}

export function planOf(source, settings = {}) {
  const file = join(folderWith({ "main.tsx": PRELUDE + source }), "main.tsx");
  return compile(file, new Map(Object.entries(settings)));
}

/** The nodes in brief, such as "in Filter(0) out(1)": a path or a kind, then the inputs. */
export async function outline(source) {
  const { nodes } = await planOf(source);
  return nodes.map(({ kind, path, inputs }) => (path ?? kind) + (inputs ? `(${inputs})` : "")).join(" ");
}

/** Asserts that a one-line source is refused with `message`, at the place marked by "^". */
export async function assertRefused(marked, message, settings) {
  await assert.rejects(planOf(marked.replace("^", ""), settings), (error) => {
    assert.match(error.message, message);
    assert.match(error.message, new RegExp(`café #\\w+/main\\.tsx:2:${marked.indexOf("^") + 1}: `));
    return true;
  });
}
