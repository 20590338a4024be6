// What every query shares: the three input streams, and where results go.
import {
  type Downstream,
  Field,
  FileSink,
  FileSource,
  interval,
  KafkaSink,
  KafkaSource,
  param,
  Schema,
} from "@isotope/dsl";

const Person = Schema({
  fields: {
    id: Field.BIGINT(),
    name: Field.STRING(),
    emailAddress: Field.STRING(),
    creditCard: Field.STRING(),
    city: Field.STRING(),
    state: Field.STRING(),
    dateTime: Field.TIMESTAMP(3),
    extra: Field.STRING(),
  },
});

const Auction = Schema({
  fields: {
    id: Field.BIGINT(),
    itemName: Field.STRING(),
    description: Field.STRING(),
    initialBid: Field.BIGINT(),
    reserve: Field.BIGINT(),
    dateTime: Field.TIMESTAMP(3),
    expires: Field.TIMESTAMP(3),
    seller: Field.BIGINT(),
    category: Field.BIGINT(),
    extra: Field.STRING(),
  },
});

const Bid = Schema({
  fields: {
    auction: Field.BIGINT(),
    bidder: Field.BIGINT(),
    price: Field.BIGINT(),
    channel: Field.STRING(),
    url: Field.STRING(),
    dateTime: Field.TIMESTAMP(3),
    extra: Field.STRING(),
  },
});

/** The parameter `name` is the stream's file or, when `kafka` gives a broker, its topic. */
function stream(name: string, schema: Schema) {
  return ({ children }: Downstream) => {
    const watermark = { column: "dateTime", expression: `dateTime - ${interval(param("disorder", "4s"))}` };
    const shared = { format: "json", schema, watermark, children } as const;
    const broker = param("kafka", "");
    if (!broker) return <FileSource path={param(name, `${name}.jsonl`)} {...shared} />;
    return (
      <KafkaSource
        topic={param(name, `nexmark-${name}`)}
        bootstrapServers={broker}
        startupMode="earliest-offset"
        bounded={param("bounded", true)}
        {...shared}
      />
    );
  };
}

export const Persons = stream("person", Person);
export const Auctions = stream("auction", Auction);
export const Bids = stream("bid", Bid);

export function Results() {
  const topic = param("out_topic", "");
  if (topic) return <KafkaSink topic={topic} bootstrapServers={param("kafka", "")} format="json" />;
  return <FileSink path={param("out", "out.jsonl")} format="json" />;
}
