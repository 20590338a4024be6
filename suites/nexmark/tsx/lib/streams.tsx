// What every query shares: the three input streams, and where results go.
import { type Downstream, Field, FileSink, FileSource, interval, param, Schema } from "@isotope/dsl";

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

function stream(name: string, schema: Schema) {
  return ({ children }: Downstream) => (
    <FileSource
      path={param(name, `${name}.jsonl`)}
      format="json"
      schema={schema}
      watermark={{ column: "dateTime", expression: `dateTime - ${interval(param("disorder", "4s"))}` }}
    >
      {children}
    </FileSource>
  );
}

export const Persons = stream("person", Person);
export const Auctions = stream("auction", Auction);
export const Bids = stream("bid", Bid);

export function Results() {
  return <FileSink path={param("out", "out.jsonl")} format="json" />;
}
