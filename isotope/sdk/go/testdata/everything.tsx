// Every element and every property. plan_test.go builds the same pipeline in Go.
import * as iso from "@isotope/dsl";

const fields = {
  a: iso.Field.BOOLEAN(),
  b: iso.Field.INT(),
  c: iso.Field.BIGINT(),
  d: iso.Field.DOUBLE(),
  e: iso.Field.DECIMAL(12, 2),
  f: iso.Field.STRING(),
  "seen at": iso.Field.TIMESTAMP(3),
  g: iso.Field.TINYINT(),
  h: iso.Field.SMALLINT(),
  i: iso.Field.FLOAT(),
  j: iso.Field.BYTES(),
  k: iso.Field.DATE(),
  l: iso.Field.TIME(),
  m: iso.Field.TIMESTAMP(6),
  n: iso.Field.TIMESTAMP_LTZ(),
  o: iso.Field.ROW({
    "a`b": iso.Field.ARRAY(iso.Field.MAP(iso.Field.STRING(), iso.Field.DECIMAL(3, 1))),
    c: iso.Field.INT(),
  }),
};
const watermark = {
  column: "seen at",
  expression: "`seen at` - INTERVAL '0.25' SECOND",
  idleTimeout: "2 DAY",
} as const;
const Narrow = iso.Schema({ fields: { c: iso.Field.INT() } });

const file = <iso.FileSource path={iso.param("in")} format="json" schema={iso.Schema({ fields })} />;
const topic = (
  <iso.KafkaSource
    topic="t"
    bootstrapServers="h:1"
    format="json"
    schema={iso.Schema({ fields, watermark })}
    startupMode="group-offsets"
    consumerGroup="g"
    bounded={iso.param("bounded", false)}
  />
);

const latest = (
  <iso.Union inputs={[file, topic, file]}>
    <iso.Filter condition={`d < ${iso.param("limit", 0.5)} AND f <> '<"é">'`}>
      <iso.Deduplicate key={["b", "c"]} order="PROCTIME()" keep="last" />
    </iso.Filter>
  </iso.Union>
);

const best = (
  <iso.IntervalJoin left={topic} right={topic} on="x" type="left" interval={{ from: "-90s", to: "0ms" }}>
    <iso.SlideWindow size="120min" slide="1h" on="t">
      <iso.TopN partitionBy="b" orderBy={{ c: "DESC", b: "ASC" }} n={iso.param("n", 2)} ties />
    </iso.SlideWindow>
  </iso.IntervalJoin>
);

const changes = (
  <iso.KafkaSource
    topic="c"
    format="debezium-json"
    formatOptions={{ "schema-include": true }}
    schema={Narrow}
    primaryKey="c"
    keyField="c"
    bounded={false}
    startupMode="timestamp"
    startupTimestamp="2026-01-02T04:04:05+01:00"
  />
);
const table = (
  <iso.FileSource
    path="table"
    format="csv"
    formatOptions={{ "quote-character": "'", "field-delimiter": ";" }}
    schema={Narrow}
  />
);

export default (
  <iso.Pipeline name="all" parallelism={3} checkpoint={{ interval: "1.5s", mode: "exactly-once" }}>
    <iso.Join left={latest} right={best} on="y" type="anti" stateTtl="36h">
      <iso.ConsoleSink format="json" schema={Narrow} />
      <iso.SessionWindow gap="1min" on="t">
        <iso.Aggregate groupBy="b" select={{ n: "COUNT(*)" }}>
          <iso.KafkaSink topic="u" bootstrapServers="h:2" format="json" keyBy="b" />
        </iso.Aggregate>
      </iso.SessionWindow>
      <iso.TumbleWindow size="5ms" on="t">
        <iso.Map select={{ c: "right.c", null: "`null`", "a`b": "`a``b`" }}>
          <iso.FileSink path="out" format="json" schema={Narrow} />
        </iso.Map>
      </iso.TumbleWindow>
    </iso.Join>
    <iso.LookupJoin
      left={<iso.TemporalJoin left={topic} right={changes} on="v" type="left" />}
      right={table}
      on="w"
    >
      <iso.KafkaSink topic="v" format="csv" keyBy="f" keyFormat="raw" />
    </iso.LookupJoin>
  </iso.Pipeline>
);
