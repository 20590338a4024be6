// param(): its types, its record in the plan, and its errors.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, pipeline, planOf } from "./workspace.mjs";

const source = pipeline(
  "<In path={JSON.stringify(values)}><Out /></In>",
  'const values = [param("text", "a"), param("n", 3), param("Flag", false), param("n", 3)];',
);

test("defaults apply, and the plan lists what was read in byte order", async () => {
  const { nodes, params } = await planOf(source);
  assert.deepEqual(JSON.parse(nodes[0].path), ["a", 3, false, 3]);
  assert.deepEqual(params, [
    { name: "Flag", value: "false" },
    { name: "n", value: "3" },
    { name: "text", value: "a" },
  ]);
});

test("a setting takes the type of the default", async () => {
  const { nodes, params } = await planOf(source, { text: "007", n: "1_000", Flag: "TRUE", unread: "x" });
  assert.deepEqual(JSON.parse(nodes[0].path), ["007", 1000, true, 1000]);
  assert.deepEqual(
    params.map(({ value }) => value),
    ["TRUE", "1_000", "007"],
  );
});

const mistakes = [
  ['^param("in")', {}, /"in" has no default; give it with --set in=VALUE$/],
  ['^param("n", 1)', { n: "ten" }, /"n" must be a number, not the text "ten"$/],
  ['^param("n", 1)', { n: "" }, /"n" must be a number, not empty text$/],
  ['^param("n", 1)', { n: "9007199254740993" }, /would lose digits/],
  ['^param("on", true)', { on: "maybe" }, /"on" must be true or false/],
  ['^param("list", [])', {}, /must be text, a number or a Boolean, not an empty list$/],
  ['[param("n", 1), ^param("n", 2)]', {}, /"n" has two defaults: "1" and "2"$/],
];

for (const [call, settings, message] of mistakes) {
  test(`refuses ${call} given ${JSON.stringify(settings)}`, () =>
    assertRefused(`export default ${call};`, message, settings));
}
