// param(): the values that `--set NAME=VALUE` gives to a pipeline.
import { describe } from "./checks";
import { failAtCaller } from "./errors";

type Value = string | number | boolean;

let given: ReadonlyMap<string, string> = new Map();
const read = new Map<string, string>();

/** Starts a new pipeline with these settings. */
export function resetParams(settings: ReadonlyMap<string, string>): void {
  given = settings;
  read.clear();
}

/** The parameters read so far, in the byte order of their names. */
export function paramsRead(): { name: string; value: string }[] {
  return Array.from(read, ([name, value]) => ({ name, value })).sort((a, b) =>
    Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)),
  );
}

function toNumber(name: string, setting: string): number {
  const digits = setting.replace(/(?<=\d)_(?=\d)/g, "");
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(digits) || !Number.isFinite(Number(digits))) {
    failAtCaller(`parameter "${name}" must be a number, not ${describe(setting)}`);
  }
  if (/^[+-]?\d+$/.test(digits) && !Number.isSafeInteger(Number(digits))) {
    failAtCaller(`parameter "${name}" would lose digits of ${setting} as a number; give it a text default`);
  }
  return Number(digits);
}

function toBoolean(name: string, setting: string): boolean {
  if (/^(true|yes|on|1)$/i.test(setting)) return true;
  if (/^(false|no|off|0)$/i.test(setting)) return false;
  return failAtCaller(`parameter "${name}" must be true or false, not ${describe(setting)}`);
}

function valueOf(name: string, fallback: Value | undefined): Value {
  const setting = given.get(name);
  if (setting === undefined) {
    return fallback ?? failAtCaller(`parameter "${name}" has no default; give it with --set ${name}=VALUE`);
  }
  if (typeof fallback === "number") return toNumber(name, setting);
  return typeof fallback === "boolean" ? toBoolean(name, setting) : setting;
}

/** The value of `--set name=VALUE`, as the type of `fallback`. With no fallback, the setting is required. */
export function param(name: string, fallback?: string): string;
export function param(name: string, fallback: number): number;
export function param(name: string, fallback: boolean): boolean;
export function param(name: unknown, fallback?: unknown): Value {
  if (typeof name !== "string" || !/^[^=]+$/.test(name)) {
    failAtCaller(`a parameter's name must be text without "=", not ${describe(name)}`);
  }
  if (!["undefined", "string", "number", "boolean"].includes(typeof fallback)) {
    failAtCaller(
      `the default of parameter "${name}" must be text, a number or a Boolean, not ${describe(fallback)}`,
    );
  }
  const value = valueOf(name, fallback as Value | undefined);
  const recorded = given.get(name) ?? String(value);
  const earlier = read.get(name) ?? recorded;
  if (earlier !== recorded)
    failAtCaller(`parameter "${name}" has two defaults: "${earlier}" and "${recorded}"`);
  read.set(name, recorded);
  return value;
}
