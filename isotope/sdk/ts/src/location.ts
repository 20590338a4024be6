// Finds the place in the user's source that an element or an error belongs to.
import { isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** Translates a line and column of generated code, both counted from 1, into a location. */
type Translator = (line: number, column: number) => string | undefined;

const bundles = new Map<string, Translator>();

/** Spells `file:line:column`, with a relative path for files under the current folder. */
export function formatLocation(file: string, line: number, column: number): string {
  const absolute = file.startsWith("file:") ? fileURLToPath(file) : resolve(file);
  const nearby = relative(".", absolute);
  return `${nearby.startsWith(`..${sep}`) ? absolute : nearby}:${line}:${column}`;
}

/** Declares that stack frames in the script `name` are generated code. */
export function registerBundle(name: string, translate: Translator): void {
  bundles.set(name, translate);
}

/** The default of ten frames can end inside the SDK's nested checks. */
function deepTrace(): Error {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 50;
  const error = new Error();
  Error.stackTraceLimit = limit;
  return error;
}

/** The innermost frame of an error's stack that is in the user's code; by default, the caller. */
export function userLocation(error = deepTrace()): string | undefined {
  for (const frame of (error.stack ?? "").matchAll(
    /^ +at (?:async )?(?:[^(\n]* \()?(.+):(\d+):(\d+)\)?$/gm,
  )) {
    const [, file = "", line, column] = frame;
    const translate = bundles.get(file);
    if (translate) {
      const location = translate(Number(line), Number(column));
      if (location) return location;
    } else if ((isAbsolute(file) || file.startsWith("file:")) && !file.startsWith(__dirname + sep)) {
      return formatLocation(file, Number(line), Number(column));
    }
  }
  return undefined;
}
