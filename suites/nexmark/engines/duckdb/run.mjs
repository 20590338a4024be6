// Runs one query of this folder on DuckDB, by the contract in docs/extending.md.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { URL } from "node:url";
import { parseArgs } from "node:util";

const texts = ["mode", "query", "params", "threads", "person", "auction", "bid", "output", "metrics"];
const { values: job } = parseArgs({
  options: { version: { type: "boolean" }, ...Object.fromEntries(texts.map((n) => [n, { type: "string" }])) },
});

const duckdb = await import("@duckdb/node-api").catch((error) => {
  process.stderr.write(`DuckDB is not installed; run \`make duckdb\` (${error.code})\n`);
  process.exit(2);
});

const say = (line) => process.stdout.write(`${line}\n`);
const sql = (name) => readFileSync(new URL(`${name}.sql`, import.meta.url), "utf8");
const literal = (value) => (typeof value === "number" ? value : `'${value.replaceAll("'", "''")}'`);

async function connect() {
  const instance = await duckdb.DuckDBInstance.create(":memory:", {
    threads: job.threads,
    preserve_insertion_order: "false",
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  const variables = { ...JSON.parse(job.params), person: job.person, auction: job.auction, bid: job.bid };
  for (const [name, value] of Object.entries(variables)) {
    await connection.run(`SET VARIABLE "${name}" = ${literal(value)}`);
  }
  await connection.run(sql("streams"));
  return connection;
}

async function run() {
  const connection = await connect();
  const query = `(${sql(job.query)})`;
  const digest = await connection.prepare(`SELECT md5(concat(sum(hash(result)))) FROM ${query} result`);
  const copy =
    job.output && (await connection.prepare(`COPY ${query} TO ${literal(job.output)} (FORMAT json)`));

  say("ready");
  await once(process.stdin, "data");
  const before = process.cpuUsage();
  const answer = await (copy || digest).runAndReadAll();
  const { user, system } = process.cpuUsage(before);
  const metrics = { cpu_seconds: (user + system) / 1e6, digest: copy ? undefined : answer.value(0, 0) };
  if (copy && job.mode === "verify") metrics.digest = (await digest.runAndReadAll()).value(0, 0);
  writeFileSync(job.metrics, JSON.stringify(metrics));
  say("done");
}

if (job.version) say(duckdb.version().replace(/^v/, ""));
else await run();
