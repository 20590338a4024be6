#!/usr/bin/env node
// The command that prints a pipeline's plan, or one error and exit status 2.
import { parseArgs } from "node:util";

import { compile } from "./compile";

const USAGE = "usage: isotope-dsl PIPELINE.tsx [--set NAME=VALUE]...";
const EXIT_BAD_INPUT = 2;

function splitSetting(setting: string): [string, string] {
  const equals = setting.indexOf("=");
  if (equals < 1) throw new Error(`--set takes NAME=VALUE, not ${JSON.stringify(setting)}`);
  return [setting.slice(0, equals), setting.slice(equals + 1)];
}

async function run(): Promise<string> {
  const { values, positionals } = parseArgs({
    options: { set: { type: "string", multiple: true }, help: { type: "boolean", short: "h" } },
    allowPositionals: true,
  });
  if (values.help) return USAGE;
  const [file, ...extra] = positionals;
  if (file === undefined || extra.length > 0) throw new Error(USAGE);
  return JSON.stringify(await compile(file, new Map(values.set?.map(splitSetting))), null, 2);
}

/** Exits as soon as the text is written, whatever timers or sockets the pipeline's code left open. */
function finish(write: typeof process.stdout.write, text: string, status: number): void {
  write(`${text}\n`, () => process.exit(status));
}

// Standard output is for the plan alone; what the pipeline's code prints goes to standard error.
const writePlan = process.stdout.write.bind(process.stdout);
const writeMessage = process.stderr.write.bind(process.stderr);
process.stdout.write = writeMessage;

function fail(error: unknown): void {
  finish(writeMessage, error instanceof Error ? error.message : String(error), EXIT_BAD_INPUT);
}

process.on("uncaughtException", fail);
process.once("beforeExit", () => fail("the pipeline's file awaits a promise that never settles"));
run().then((plan) => finish(writePlan, plan, 0), fail);
