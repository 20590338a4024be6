// How nesting, references and unions become nodes and their inputs.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, outline, pipeline } from "./workspace.mjs";

const NAMED =
  'const a = <In path="a" />, b = <In path="b" />, c = <In path="c" />; ' +
  'const filter = <Filter condition="id > 1" />, out = <Out />;';

const graphs = {
  "children each get every row": [
    '<In><Out path="x" /><Filter condition="c"><Out path="y" /></Filter></In>',
    "in x(0) Filter(0) y(2)",
  ],
  "fragments, lists and conditions leave no trace": [
    '<><In>{false}{null}{undefined}{""} {["x", "y"].map((p) => <Out key={p} path={p} />)}<>{true && [[out]]}</></In></>',
    "in x(0) y(0) out(0)",
  ],
  "an input stands for the end of its chain, past any sink that taps it": [
    '<Join on="c" left={<In><Out path="tap" />{filter}</In>} right={b}>{out}</Join>',
    "in tap(0) Filter(0) b Join(2,3) out(4)",
  ],
  "an element used twice runs once": ['<Join on="c" left={a} right={a}>{out}</Join>', "a Join(0,0) out(1)"],
  "equal elements are not the same element": [
    '<Join on="c" left={<In />} right={<In />}>{out}</Join>',
    "in in Join(0,1) out(2)",
  ],
  "also listing a join's inputs under Pipeline changes nothing": [
    '{b}{a}<Join on="c" left={a} right={b}>{out}</Join>',
    "a b Join(0,1) out(2)",
  ],
  "an input may be a step of a chain that is written later": [
    '<Join on="c" left={filter} right={b}>{out}</Join><In>{filter}</In>',
    "in Filter(0) b Join(1,2) out(3)",
  ],
  "a join may be an input": [
    '<Join on="c" left={<Join on="c" left={a} right={b}>{filter}</Join>} right={c}>{out}</Join>',
    "a b Join(0,1) Filter(2) c Join(3,4) out(5)",
  ],
  "a union takes left and right": ["<Union left={a} right={b}>{out}</Union>", "a b Union(0,1) out(2)"],
  "a union takes inputs": ["<Union inputs={[a, b, a]}>{out}</Union>", "a b Union(0,1,0) out(2)"],
  "a union takes chains as children": [
    "<Union><In>{filter}</In>{b}{out}</Union>",
    "in Filter(0) b Union(1,2) out(3)",
  ],
  "a union takes its parent": ["<In><Union right={b}>{out}</Union></In>", "in b Union(0,1) out(2)"],
  "unions nest": ["<Union><Union>{a}{b}</Union>{c}{out}</Union>", "a b Union(0,1) c Union(2,3) out(4)"],
  "a union may be a join's input": [
    '<Join on="c" left={<Union>{a}{b}</Union>} right={c}>{out}</Join>',
    "a b Union(0,1) c Join(2,3) out(4)",
  ],
  "the union of one stream is that stream": ["<Union inputs={[a]}>{out}</Union>", "a out(0)"],
  "a sink with two parents takes the rows of both": [
    '<In path="x">{out}</In><In path="y">{out}</In>',
    "x y Union(0,1) out(2)",
  ],
};

for (const [name, [body, expected]] of Object.entries(graphs)) {
  test(name, async () => assert.equal(await outline(pipeline(body, NAMED)), expected));
}

const mistakes = [
  [
    '<In>^<FileSource path="p" schema={Row}><Out /></FileSource></In>',
    /a source has no input, so it cannot be a child of <FileSource>/,
  ],
  [
    '<In>^<Join on="c" left={<In />} right={<In />}><Out /></Join></In>',
    /<Join>: .* move it up to <Pipeline>$/,
  ],
  ['<In />^<Filter condition="c"><Out /></Filter>', /<Filter>: it has no input/],
  ['<In>^<Filter condition="c" /><Out /></In>', /<Filter>: its rows reach no sink/],
  [
    '^<Join on="c" left={<Out />} right={<In />}><Out /></Join>',
    /<FileSink> at .* is a sink, so it cannot be an input$/,
  ],
  [
    '^<Join on="c" left={<In><Filter condition="a" /><Filter condition="b" /></In>} right={<In />} />',
    /chain forks after <FileSource>/,
  ],
  ["^<Union left={<In />}><Out /></Union>", /it needs inputs to merge/],
  ['^<Pipeline name="inner" />', /a pipeline cannot be inside another$/],
];

for (const [body, message] of mistakes) {
  test(`refuses ${body}`, () => assertRefused(pipeline(body), message));
}

test("refuses an operator with two parents", () =>
  assertRefused(
    pipeline("<In>{f}</In><In>{f}</In>", 'const f = ^<Filter condition="c"><Out /></Filter>;'),
    /it is a child of both .* merge them with <Union>/,
  ));

test("refuses a loop", () =>
  assertRefused(
    pipeline(
      '<Join on="c" left={f} right={<In />}>{f}</Join>',
      'const f = ^<Filter condition="c"><Out /></Filter>;',
    ),
    /its rows flow back into it$/,
  ));

test("refuses an empty pipeline", () =>
  assertRefused('export default ^<Pipeline name="p" />', /it is empty/));
