// What the types must accept and refuse. tsc checks this file; nothing runs it.
import {
  Deduplicate,
  type Downstream,
  Field,
  FileSink,
  FileSource,
  Filter,
  Join,
  LookupJoin,
  param,
  Schema,
  TopN,
} from "@isotope/dsl";

const Row = Schema({ fields: { id: Field.BIGINT(), at: Field.TIMESTAMP(3) } });
const source = <FileSource path="in" schema={Row} watermark={{ column: "at", expression: "at" }} />;
const Maybe = ({ children }: Downstream) => (param("on", true) ? children : null);

export const accepted = [
  <FileSource
    path="in"
    format="csv"
    formatOptions={{ "allow-comments": true }}
    schema={Row}
    primaryKey={["id"]}
  />,
  <Deduplicate key={["id", "at"]} order="at" />,
  <TopN partitionBy="id" orderBy={{ at: "DESC" }} n={param("n", 3)} />,
  <Maybe>
    {["a", "b"].map((path) => (
      <FileSink key={path} path={path} />
    ))}
  </Maybe>,
  <Join left={source} right={source} on="left.id = right.id" type="semi">
    <>{param("on", true) && <FileSink path="out" />}</>
  </Join>,
];

export const refused = [
  // @ts-expect-error: the watermark's column is not in the schema
  <FileSource path="in" schema={Row} watermark={{ column: "time", expression: "time" }} />,
  // @ts-expect-error: a missing property
  <Filter />,
  // @ts-expect-error: a missing key
  <Deduplicate order="at" />,
  // @ts-expect-error: a text parameter where a number belongs
  <TopN orderBy={{ at: "DESC" }} n={param("n", "3")} />,
  // @ts-expect-error: no such join
  <Join left={source} right={source} on="true" type="outer" />,
  // @ts-expect-error: a sink has no children
  <FileSink path="out">{source}</FileSink>,
  // @ts-expect-error: HTML tags are not elements
  <div />,
  // @ts-expect-error: nothing is finer than nanoseconds
  Field.TIMESTAMP(10),
  // @ts-expect-error: the key is not in the schema
  <FileSource path="in" schema={Row} primaryKey="name" />,
  // @ts-expect-error: a lookup has no unmatched right rows
  <LookupJoin left={source} right={source} on="true" type="full" />,
];
