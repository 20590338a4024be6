// Runs an exported query on a JobManager and two TaskManagers, each a process of its own, reading Kafka.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";

import type { Bench } from "./bench";
import { javaArguments, SETTINGS } from "./flink";
import { compareResults, generateEvents, runQuery } from "./nexmark";
import { readTable } from "./results";

const WORKERS = 2;

/** Flink's start scripts would work these out. */
const WORKER_SETTINGS = {
  "taskmanager.host": "127.0.0.1",
  "taskmanager.numberOfTaskSlots": "1",
  "taskmanager.cpu.cores": "1",
  "taskmanager.memory.task.heap.size": "512m",
  "taskmanager.memory.task.off-heap.size": "0b",
  "taskmanager.memory.framework.heap.size": "128m",
  "taskmanager.memory.framework.off-heap.size": "128m",
  "taskmanager.memory.managed.size": "128m",
  "taskmanager.memory.network.min": "64m",
  "taskmanager.memory.network.max": "64m",
  "taskmanager.memory.jvm-metaspace.size": "256m",
  "taskmanager.memory.jvm-overhead.min": "192m",
  "taskmanager.memory.jvm-overhead.max": "192m",
};

async function freePort(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return String(port);
}

function startCluster(bench: Bench, settings: Record<string, string>): ChildProcess[] {
  const dir = bench.path("conf");
  mkdirSync(dir);
  const lines = Object.entries(settings).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  writeFileSync(join(dir, "config.yaml"), lines.join(""));
  const workers = Array.from({ length: WORKERS }, () => "taskexecutor.TaskManagerRunner");
  return ["entrypoint.StandaloneSessionClusterEntrypoint", ...workers].map((main) => {
    const log = openSync(bench.path("log"), "w");
    const words = [
      ...javaArguments(bench.build, dir),
      `org.apache.flink.runtime.${main}`,
      "--configDir",
      dir,
    ];
    return spawn("java", words, { stdio: ["ignore", log, log] });
  });
}

/** Each partition gets half of the bids, in their order. */
function fillTopic(bench: Bench, broker: string): void {
  const bids = readFileSync(join(generateEvents(bench), "bid.jsonl"), "utf8")
    .trimEnd()
    .split("\n");
  execFileSync(join(bench.build, "tests/create_topic"), [broker, "bids", String(WORKERS)]);
  for (let partition = 0; partition < WORKERS; partition++) {
    const input = `${bids.filter((_, i) => i % WORKERS === partition).join("\n")}\n`;
    execFileSync("kcat", ["-P", "-b", broker, "-t", "bids", "-p", String(partition)], { input });
  }
}

/** A worker has one slot, so a job with a parallelism of two needs both. Returns the number of failures. */
export async function checkCluster(bench: Bench): Promise<number> {
  const rest = await freePort();
  const client = { "rest.port": rest, "execution.target": "remote", "parallelism.default": String(WORKERS) };
  const addresses = {
    "rest.bind-port": rest,
    "jobmanager.rpc.address": "127.0.0.1",
    "jobmanager.rpc.port": await freePort(),
  };
  const processes = startCluster(bench, { ...SETTINGS, ...WORKER_SETTINGS, ...addresses });
  try {
    const broker = bench.assay("up", "kafka").trim();
    fillTopic(bench, broker);
    const { ours, theirs } = await runQuery(bench, "q5", [`kafka=${broker}`, "bid=bids", "top_n=3"], client);
    const problem = compareResults(ours, theirs);
    console.log(
      `q5 from Kafka on ${WORKERS} TaskManagers: ${problem ?? `${readTable(theirs).size} distinct rows agree`}`,
    );
    return Number(problem !== undefined);
  } finally {
    for (const process of processes) process.kill("SIGKILL");
    bench.assay("down");
  }
}
