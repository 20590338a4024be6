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

export class Flink {
  private readonly jvm: ChildProcessByStdio<Writable, Readable, null>;
  private readonly replies: AsyncIterator<string, undefined>;
  private readonly greeting: Promise<unknown>;
  private readonly log: string;

  constructor(build: string, dir: string) {
    this.log = join(dir, "flink.log");
    this.jvm = spawn("java", [...javaArguments(build, dir), "assay.flink.Launcher"], {
      stdio: ["pipe", "pipe", openSync(this.log, "w") as unknown as "ignore"],
    });
    this.replies = createInterface(this.jvm.stdout)[Symbol.asyncIterator]();
    this.greeting = this.replies.next();
  }

  /** Resolves when the script's jobs have ended: to Flink's error, if there was one. */
  async run(script: string, settings: Record<string, string> = {}): Promise<string | undefined> {
    await this.greeting;
    this.jvm.stdin.write(`${JSON.stringify({ settings: { ...SETTINGS, ...settings }, script })}\n`);
    const { value } = await this.replies.next();
    if (value === undefined) throw new Error(`Flink's JVM has ended; see ${this.log}`);
    return (JSON.parse(value) as { error?: string }).error;
  }

  async stop(): Promise<void> {
    this.jvm.stdin.end();
    await this.replies.next();
  }
}
