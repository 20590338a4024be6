// Runs SQL scripts on Flink, in one JVM that stays warm.
import { type ChildProcessByStdio, spawn } from "node:child_process";
import { openSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";

export const SETTINGS = {
  "parallelism.default": "1",
  "restart-strategy.type": "none",
  "heartbeat.timeout": "10min",
  "pekko.ask.timeout": "10min",
  "rest.address": "127.0.0.1",
  "rest.bind-address": "127.0.0.1",
  "rest.bind-port": "0",
  "web.submit.enable": "false",
  "jobmanager.bind-host": "127.0.0.1",
  "taskmanager.bind-host": "127.0.0.1",
};

/** The start of a command line for a JVM with Flink's jars. Jobs are tiny, so it compiles in a hurry. */
export function javaArguments(build: string, dir: string): string[] {
  const jars = join(build, "share/assay/java");
  return [
    ...["-cp", `${jars}/flink-launcher.jar:${jars}/flink/*`, `-Djava.io.tmpdir=${dir}`],
    ...["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:ReservedCodeCacheSize=256m"],
    ...["-Xmn256m", "-XX:MetaspaceSize=256m", "-Djava.net.preferIPv4Stack=true"],
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
  ];
}

/** What a bare SELECT gave: its changes as lines of JSON, or an error. */
export interface Selected {
  columns?: { name: string; type: string }[];
  updates?: boolean;
  rows?: string[];
  error?: string;
}

export interface Reply {
  results: Selected[];
  /** The first of any statement. */
  error?: string;
}

/** Runs one script at a time. */
class Jvm {
  private readonly process: ChildProcessByStdio<Writable, Readable, null>;
  private readonly replies: AsyncIterator<string, undefined>;
  private readonly greeting: Promise<unknown>;

  constructor(build: string, dir: string) {
    this.process = spawn("java", [...javaArguments(build, dir), "assay.flink.Launcher"], {
      stdio: ["pipe", "pipe", openSync(join(dir, "flink.log"), "a") as unknown as "ignore"],
    });
    this.replies = createInterface(this.process.stdout)[Symbol.asyncIterator]();
    this.greeting = this.replies.next();
  }

  /** Undefined if the JVM has ended, or was ended for taking too long. */
  async ask(request: object, patienceMs: number): Promise<string | undefined> {
    await this.greeting;
    const timer = setTimeout(() => this.process.kill("SIGKILL"), patienceMs);
    this.process.stdin.write(`${JSON.stringify(request)}\n`);
    const { value } = await this.replies.next();
    clearTimeout(timer);
    return value;
  }

  async stop(): Promise<void> {
    this.process.stdin.end();
    await this.replies.next();
  }
}

export class Flink {
  /** Started by the first script. */
  private jvm?: Jvm;

  constructor(
    private readonly build: string,
    private readonly dir: string,
    private readonly patienceMs: number,
  ) {}

  /** Resolves when the script's jobs have ended. */
  async query(script: string, settings: Record<string, string> = {}): Promise<Reply> {
    this.jvm ??= new Jvm(this.build, this.dir);
    const line = await this.jvm.ask({ settings: { ...SETTINGS, ...settings }, script }, this.patienceMs);
    if (line === undefined) {
      this.jvm = undefined;
      const error = `no reply within ${this.patienceMs / 1000} s; see ${join(this.dir, "flink.log")}`;
      return { results: [], error };
    }
    const { results = [], error } = JSON.parse(line) as Partial<Reply>;
    return { results, error: results.find((result) => result.error)?.error ?? error };
  }

  /** For a script without a SELECT: resolves to Flink's error, if there was one. */
  async run(script: string, settings: Record<string, string> = {}): Promise<string | undefined> {
    return (await this.query(script, settings)).error;
  }

  async stop(): Promise<void> {
    await this.jvm?.stop();
  }
}
