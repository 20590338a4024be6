// Runs the scripts of github.com/nexmark/nexmark on both engines, with files in place of their sources and sinks.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Bench } from "../bench";
import { generateEvents, STREAMS } from "../nexmark";
import { difference, readLines, type Table, tableOf } from "../results";
import { type Answer, type FlinkAnswers, onIsotope } from "./answers";

const QUERIES = 24;

interface Event {
  id: number;
  seller: number;
  auction: number;
  bidder: number;
  price: number;
  dateTime: string;
  expires: string;
  extra: string;
}

type Events = Record<string, Event[]>;

/** What Flink needs changed to run a script at all. */
const FOR_FLINK: Record<string, (script: string) => string> = {
  q13: (script) =>
    script.replace(
      /'connector\.type'[^)]*/,
      "'connector' = '${lookup}', 'format' = 'csv', 'path' = '${dir}/side'",
    ),
  q14: (script) =>
    script
      .replace(/^CREATE FUNCTION.*/m, "")
      .replace(/count_char\((\w+), ('.')\)/, "CHAR_LENGTH($1) - CHAR_LENGTH(REPLACE($1, $2, ''))"),
  q23: (script) => script.replace("A.dateTime", "A.`dateTime`"),
};

function groups<T>(rows: T[], key: (row: T) => number): Map<number, T[]> {
  const found = new Map<number, T[]>();
  for (const row of rows) found.set(key(row), [...(found.get(key(row)) ?? []), row]);
  return found;
}

/** Each auction that has bids, with the first of its highest. */
function sales({ auction = [], bid = [] }: Events): [sold: Event, winner: Event][] {
  const bids = groups(bid, (each) => each.auction);
  return auction.flatMap((sold) =>
    (bids.get(sold.id) ?? [])
      .filter(({ dateTime }) => dateTime >= sold.dateTime && dateTime <= sold.expires)
      .sort((a, b) => b.price - a.price)
      .slice(0, 1)
      .map((winner): [Event, Event] => [sold, winner]),
  );
}

/** As Flink's JSON has it. */
const shortTime = (time: string) => time.replace(/\.0+$|(\.\d*?)0+$/, "$1");

function winningBids(events: Events): object[] {
  return sales(events).map(([sold, { auction, bidder, price, dateTime, extra }]) => ({
    ...{ ...sold, dateTime: shortTime(sold.dateTime), expires: shortTime(sold.expires) },
    ...{ auction, bidder, price, bid_dateTime: shortTime(dateTime), bid_extra: extra },
  }));
}

/** For each winning bid, the mean of it and of its seller's ten before. */
function sellersAverages(events: Events): object[] {
  const winners = sales(events).map(([{ seller }, winner]) => ({ ...winner, seller }));
  winners.sort((a, b) => a.dateTime.localeCompare(b.dateTime));
  return [...groups(winners, (each) => each.seller)].flatMap(([seller, own]) =>
    own.map((_, i) => {
      const recent = own.slice(Math.max(0, i - 10), i + 1);
      const total = recent.reduce((sum, { price }) => sum + price, 0);
      return { seller: String(seller), avg_price: Math.trunc(total / recent.length) };
    }),
  );
}

const bidsByBidder = (rows: { bidder: number; bid_count?: number }[]) =>
  [...groups(rows, ({ bidder }) => bidder)].map(([bidder, own]) => ({
    bidder,
    bids: own.reduce((sum, { bid_count = 1 }) => sum + bid_count, 0),
  }));

const asTable = (rows: object[]) => tableOf(rows.map((row) => JSON.stringify(row)));

/** Flink refuses q6 and keeps losing bids in q9, and q12's windows follow the clock. These answers come from the events. */
const WORKED_OUT: Record<string, (events: Events) => object[]> = {
  q6: sellersAverages,
  q9: winningBids,
  q12: ({ bid = [] }) => bidsByBidder(bid),
};

function readResult(query: string, { changes }: Answer): Table {
  if (query !== "q12") return tableOf(changes);
  return asTable(bidsByBidder(changes.map((line) => (JSON.parse(line) as { after: Event }).after)));
}

/** The three streams as the one table of nested rows that the scripts read, in the order of time. */
function interleave(events: Events): string {
  const rows = STREAMS.flatMap((name, type) =>
    (events[name] ?? []).map((event) => ({
      time: event.dateTime,
      line: JSON.stringify({ event_type: type, [name]: event }),
    })),
  );
  rows.sort((a, b) => a.time.localeCompare(b.time));
  return rows.map(({ line }) => `${line}\n`).join("");
}

function withFiles(script: string): string {
  const file = (connector: string, format: string, path: string) =>
    `'connector' = '${connector}', 'format' = '${format}', 'path' = '${path}'`;
  return script
    .replaceAll("${NEXMARK_TABLE}", "datagen")
    .replace(/'connector' = 'nexmark'[^)]*/, file("filesystem", "json", "${dir}/events"))
    .replace("${FLINK_HOME}/data/side_input.txt", "${dir}/side")
    .replace("'connector' = 'blackhole'", file("filesystem", "debezium-json", "${out}"))
    .replace(/\$\{NEXMARK_DIR\}[^']*/, "${out}");
}

/** `repository` is a checkout of the scripts. Returns the number that fail. */
export async function checkOfficial(bench: Bench, flink: FlinkAnswers, repository: string): Promise<number> {
  const read = (name: string) =>
    readFileSync(join(repository, `nexmark-flink/src/main/resources/queries/${name}.sql`), "utf8");
  const dir = generateEvents(bench);
  const events: Events = Object.fromEntries(
    STREAMS.map((name) => [
      name,
      readLines(join(dir, `${name}.jsonl`)).map((line) => JSON.parse(line) as Event),
    ]),
  );
  // Few rows, since the test connector on Flink scans them all for each bid.
  const side = Array.from({ length: 200 }, (_, i) => `${1000 + 7 * i},value ${i}\n`).join("");
  const files = { events: interleave(events), side };
  const expected = async (query: string, script: string) => {
    const rows = WORKED_OUT[query]?.(events);
    if (rows) return asTable(rows);
    const answer = await flink.of({ script: FOR_FLINK[query]?.(script) ?? script, files });
    if (!answer || answer.error) throw new Error(`${query} on Flink: ${answer?.error ?? "not in the cache"}`);
    return readResult(query, answer);
  };
  let failures = 0;
  for (let number = 0; number < QUERIES; number++) {
    const query = `q${number}`;
    const script = withFiles(["ddl_gen", "ddl_views", query].map(read).join("\n"));
    const theirs = await expected(query, script);
    const problems = ["--threads=1", "--threads=3"].flatMap((threads) => {
      const ours = onIsotope(bench, { script, files }, "run", threads);
      return (
        ours.error ?? (theirs.size === 0 ? "no rows" : difference(readResult(query, ours), theirs)) ?? []
      );
    });
    console.log(`${query}: ${problems[0] ?? `${theirs.size} distinct rows agree`}`);
    failures += Number(problems.length > 0);
  }
  return failures;
}
