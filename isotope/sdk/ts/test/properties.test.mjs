// Each element's properties: how they reach the plan, and how mistakes in them are reported.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, pipeline, planOf } from "./workspace.mjs";

const ROW = '[{"name":"id","type":"BIGINT"},{"name":"at","type":"TIMESTAMP(3)"}]';

// Properties are written out of order, and compared as text, since the order of keys is part of the format.
const operators = [
  ['Filter condition="id > 1"', '"condition":"id > 1"'],
  [
    'Map select={{ b: "id", a: "at" }}',
    '"select":[{"name":"b","expression":"id"},{"name":"a","expression":"at"}]',
  ],
  [
    'Aggregate select={{ n: "COUNT(*)" }} groupBy="id"',
    '"groupBy":["id"],"select":[{"name":"n","expression":"COUNT(*)"}]',
  ],
  ['Aggregate groupBy={["id", "at"]} select={undefined}', '"groupBy":["id","at"]'],
  ['TumbleWindow on="at" size="10 SECOND"', '"size":"10s","on":"at"'],
  ['SlideWindow on="at" slide=".5 min" size="7200s"', '"size":"2h","slide":"30s","on":"at"'],
  ['SlideWindow on="at" slide="2s" size="10s"', '"size":"10s","slide":"2s","on":"at"'],
  ['SessionWindow on="PROCTIME()" gap="50ms"', '"gap":"50ms","on":"PROCTIME()"'],
  [
    'TopN ties n={3} orderBy={{ id: "desc", at: "ASC" }} partitionBy="id"',
    '"partitionBy":["id"],"orderBy":[{"column":"id","direction":"DESC"},{"column":"at","direction":"ASC"}],"n":3,"ties":true',
  ],
  ['TopN n={1} orderBy={[{ at: "DESC" }]}', '"orderBy":[{"column":"at","direction":"DESC"}],"n":1'],
  [
    'TopN n={param("n", "2")} orderBy={[{ column: "id", direction: "desc" }, { column: "ASC" }]}',
    '"orderBy":[{"column":"id","direction":"DESC"},{"column":"column","direction":"ASC"}],"n":2',
  ],
  ['Deduplicate keep="last" order="at" key={["id", "at"]}', '"key":["id","at"],"order":"at","keep":"last"'],
  ['Deduplicate {...{ order: "at" }} key="id"', '"key":["id"],"order":"at"'],
];

for (const [tag, expected] of operators) {
  test(`plans <${tag}>`, async () => {
    const [kind] = tag.split(" ");
    const { nodes } = await planOf(pipeline(`<In><${tag}><Out /></${kind}></In>`));
    assert.equal(JSON.stringify(nodes[1]), `{"kind":"${kind}","inputs":[0],${expected}}`);
  });
}

test("plans joins", async () => {
  const { nodes } = await planOf(
    pipeline(`<Join stateTtl="1h" type="anti" on="a" left={<In />} right={<In />}><Out /></Join>
      <IntervalJoin interval={{ to: "left.at", from: "-5000ms" }} on="b" left={<In />} right={<In />}><Out /></IntervalJoin>`),
  );
  assert.equal(
    JSON.stringify(nodes[2]),
    '{"kind":"Join","inputs":[0,1],"on":"a","type":"anti","stateTtl":"1h"}',
  );
  assert.equal(
    JSON.stringify(nodes[6]),
    '{"kind":"IntervalJoin","inputs":[4,5],"on":"b","interval":{"from":"-5s","to":"left.at"}}',
  );
});

test("plans a pipeline's settings, Kafka and the console", async () => {
  const { locations, ...plan } = await planOf(`export default (
<Pipeline mode="streaming" checkpoint={{ mode: "exactly-once", interval: "10s" }} parallelism={2} name="k">
  <KafkaSource bounded consumerGroup="g" startupMode="earliest-offset" schema={Row} format="json" bootstrapServers="b:1"
      watermark={{ idleTimeout: "1s", expression: "at", column: "at" }} topic="t">
    <KafkaSink keyBy="id" bootstrapServers="b:1" topic="u" />
    <ConsoleSink schema={Row} />
  </KafkaSource>
</Pipeline>);`);
  assert.equal(
    JSON.stringify(plan),
    '{"format":1,"name":"k","parallelism":2,"checkpoint":{"interval":"10s","mode":"exactly-once"},"params":[],' +
      `"nodes":[{"kind":"KafkaSource","topic":"t","bootstrapServers":"b:1","format":"json","schema":${ROW},` +
      '"watermark":{"column":"at","expression":"at","idleTimeout":"1s"},"startupMode":"earliest-offset",' +
      '"consumerGroup":"g","bounded":true},' +
      '{"kind":"KafkaSink","inputs":[0],"topic":"u","bootstrapServers":"b:1","keyBy":["id"]},' +
      `{"kind":"ConsoleSink","inputs":[0],"schema":${ROW}}]}`,
  );
  assert.deepEqual(
    locations.map((location) => location.split("/").at(-1)),
    ["main.tsx:4:3", "main.tsx:6:5", "main.tsx:7:5"],
  );
});

test("plans every type, and a schema's own watermark", async () => {
  const schema = `const All = Schema({
    fields: { a: Field.BOOLEAN(), b: Field.INT(), c: Field.DOUBLE(), d: Field.DECIMAL(38, 2), e: Field.STRING(), f: Field.TIMESTAMP() },
    watermark: { column: "f", expression: "f - " + interval("1500ms") + " - " + interval("0.1 HOUR") } });`;
  const { nodes } = await planOf(pipeline('<FileSource path="in" schema={All}><Out /></FileSource>', schema));
  assert.deepEqual(
    nodes[0].schema.map(({ type }) => type),
    ["BOOLEAN", "INT", "DOUBLE", "DECIMAL(38, 2)", "STRING", "TIMESTAMP(3)"],
  );
  assert.deepEqual(nodes[0].watermark, {
    column: "f",
    expression: "f - INTERVAL '1.5' SECOND - INTERVAL '360' SECOND",
  });
});

test("plans nested types, a format's options and a starting time", async () => {
  const schema = `const Deep = Schema({ fields: {
    a: Field.ROW({ b: Field.ARRAY(Field.TIME()), c: Field.MAP(Field.STRING(), Field.TIMESTAMP_LTZ(6)) }) } });`;
  for (const start of ["{1000}", '"1000"', "{new Date(1000)}", '"1970-01-01T01:00:01+01:00"']) {
    const source = `<KafkaSource startupTimestamp=${start} formatOptions={{ z: 1, a: true }} schema={Deep} topic="t">`;
    const { nodes } = await planOf(pipeline(`${source}<Out /></KafkaSource>`, schema));
    assert.deepEqual(nodes[0], {
      kind: "KafkaSource",
      topic: "t",
      formatOptions: [
        { name: "a", value: "true" },
        { name: "z", value: "1" },
      ],
      schema: [{ name: "a", type: "ROW<`b` ARRAY<TIME(0)>, `c` MAP<STRING, TIMESTAMP_LTZ(6)>>" }],
      startupTimestamp: 1000,
    });
  }
});

const mistakes = [
  ['^<Filter conditoin="a" />', /<Filter>: unknown property "conditoin"; did you mean "condition"\?$/],
  ['^<TumbleWindow width="1s" />', /unknown property "width"; expected one of: size, on$/],
  ["^<Filter />", /<Filter>: missing property "condition": a SQL expression$/],
  ["^<Filter condition={(row) => row.ok} />", /"condition" must be a SQL expression, not (a|the) function/],
  ['^<Filter condition="a">oops</Filter>', /"children" must be elements, not the text "oops"$/],
  ['^<TumbleWindow size={10} on="at" />', /"size" must be a duration .*, not the number 10$/],
  ['^<SessionWindow gap="0s" on="at" />', /"gap" must be a duration above 0, .*, not the text "0s"$/],
  ['^<TopN orderBy={{ id: "DESC" }} n={1.5} />', /"n" must be a whole number above 0, not the number 1.5$/],
  ['^<TopN orderBy={{ id: "DECS" }} n={1} />', /"orderBy.id" cannot be "DECS"; did you mean "DESC"\?$/],
  ['^<Aggregate groupBy={["id", 7]} />', /"groupBy\[1\]" must be a column name, not the number 7$/],
  ["^<Map select={{}} />", /"select" must not be empty$/],
  ['^<Map select={{ a: "id", 1: "at" }} />', /column named 1, but JavaScript reorders/],
  ['^<Deduplicate order="at" />', /missing property "key"/],
  ['^<Join left={<In />} on="a" />', /missing property "right": one element$/],
  ['^<Join left={In} right={<In />} on="a" />', /"left" must be one element, not the function In$/],
  [
    '^<Join left={<In />} right={<In />} on="a" type="outer" />',
    /expected one of: inner, left, right, full, semi, anti$/,
  ],
  [
    '^<IntervalJoin left={<In />} right={<In />} on="a" interval={{ from: "0s" }} />',
    /missing property "interval.to"/,
  ],
  [
    '^<FileSource path="a" schema={Row} watermark={{ colum: "at" }} />',
    /"watermark.colum"; did you mean "column"/,
  ],
  ['^<FileSource path="a" schema={{ id: "INT" }} />', /"schema" must be a Schema\(/],
  ['^<FileSink path="a"><Out /></FileSink>', /a sink has no output, so <FileSink> cannot be its child/],
  ['^<filter condition="a" />', /unknown element <filter>; did you mean "Filter"\?$/],
  [
    "^Schema({ fields: { id: Field.BIGINT } })",
    /Schema: "fields.id" must be a type such as .*, not the function BIGINT$/,
  ],
  ['^Schema({ fields: { id: "BIGNIT" } })', /unknown type "BIGNIT"; did you mean "BIGINT"\?$/],
  ["Field.^DECIMAL(39, 2)", /precision must be from 1 to 38, not 39$/],
  ["Field.^DECIMAL(4, 5)", /scale must be from 0 to its precision, 4, not 5$/],
  ["Field.^TIMESTAMP(10)", /precision must be from 0 to 9, not 10$/],
  ["Field.^ROW({})", /Field.ROW: "fields" must not be empty$/],
  ["Field.^ARRAY(Field.INT)", /Field.ARRAY: "element" must be a type such as .*, not the function INT$/],
  ['^<FileSink path="a" format="cvs" />', /"format" cannot be "cvs"; did you mean "csv"\?$/],
  ['^<FileSink path="a" formatOptions={{ a: [] }} />', /"formatOptions.a" must be text, a number/],
  ['^<KafkaSource topic="t" schema={Row} startupTimestamp="2026-01-01 00:00" />', /a time with a zone/],
  ['^<TemporalJoin left={<In />} right={<In />} on="a" type="full" />', /expected one of: inner, left$/],
  ["^Schema({ id: Field.INT() })", /expected an object such as { fields: /],
  ["Field.^string()", /Field.string is not a function; did you mean "STRING"\?$/],
  ['^<Filter condition="a">// why</Filter>', /a comment goes in braces/],
  ['^<TopN orderBy={{ id: "DESC" }} n="1e3" />', /"n" must be a whole number above 0, not the text "1e3"$/],
  ['^interval("0.5ms")', /whole milliseconds.*not the text "0.5ms"$/],
  ['^interval("4")', /expected a duration/],
];

test("an interval's bound may be a bare 0", async () => {
  const join =
    '<IntervalJoin left={<In />} right={<In />} on="a" interval={{ from: 0, to: "60s" }}><Out /></IntervalJoin>';
  assert.deepEqual((await planOf(pipeline(join))).nodes[2].interval, { from: "0s", to: "1min" });
});

test("an import that does not exist lists those that do", () =>
  assertRefused(
    'import { ^HopWindow } from "@isotope/dsl"; export default HopWindow;',
    /expected one of: .*SlideWindow/,
  ));

for (const [source, message] of mistakes) {
  test(`refuses ${source}`, () => assertRefused(`export default ${source};`, message));
}
