// Small composable checks, each of which takes a value as the user wrote it and returns it as the plan has it.
import { Element } from "./element";
import { suggest } from "./suggest";

/** Where a value is being checked: its path, such as `watermark.column`, and how to report a problem. */
export interface Place {
  readonly path: string;
  readonly fail: (problem: string) => never;
}

export type Check<T> = (value: unknown, place: Place) => T;

/** The checks of an object's keys, in the order in which the plan lists them. */
export type Shape = Readonly<Record<string, Check<unknown>>>;

export function describe(value: unknown): string {
  if (typeof value === "string") return value.trim() ? `the text ${JSON.stringify(value)}` : "empty text";
  if (typeof value === "number" || typeof value === "bigint") return `the number ${value}`;
  if (typeof value === "function") return value.name ? `the function ${value.name}` : "a function";
  if (value instanceof Element) return `the element <${value.kind}>`;
  if (value instanceof Promise) return "a promise";
  if (Array.isArray(value)) return value.length ? "a list" : "an empty list";
  if (isRecord(value)) return Object.keys(value).length ? "an object" : "an empty object";
  return String(value);
}

export function reject(value: unknown, place: Place, expected: string): never {
  if (value === undefined) return place.fail(`missing property "${place.path}": ${expected}`);
  return place.fail(`"${place.path}" must be ${expected}, not ${describe(value)}`);
}

export function within(place: Place, key: string | number): Place {
  const step = typeof key === "number" ? `[${key}]` : place.path ? `.${key}` : key;
  return { ...place, path: place.path + step };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Element);
}

export function optional<T>(check: Check<T>): Check<T | undefined> {
  return (value, place) => (value === undefined ? undefined : check(value, place));
}

export function text(expected: string): Check<string> {
  return (value, place) =>
    typeof value === "string" && value.trim() ? value : reject(value, place, expected);
}

export const flag: Check<boolean> = (value, place) =>
  typeof value === "boolean" ? value : reject(value, place, "true or false");

/** Digits in quotes will do, since a parameter with no default, or with one in quotes, is text. */
export const count: Check<number> = (value, place) => {
  const number = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isSafeInteger(number) && number > 0
    ? number
    : reject(value, place, "a whole number above 0");
};

/** Epoch milliseconds, from a number, its digits, a Date, or ISO 8601 text with a zone. */
export const instant: Check<number> = (value, place) => {
  const written = typeof value === "string" && /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(value);
  const digits = typeof value === "string" && /^\d+$/.test(value);
  const millis = written ? Date.parse(value) : digits || value instanceof Date ? Number(value) : value;
  return typeof millis === "number" && Number.isSafeInteger(millis) && millis >= 0
    ? millis
    : reject(
        value,
        place,
        'epoch milliseconds, a Date, or a time with a zone such as "2026-01-01T00:00:00Z"',
      );
};

/** One of `choices`, in any case. The plan gets the listed spelling. */
export function oneOf(...choices: string[]): Check<string> {
  return (value, place) => {
    if (typeof value !== "string")
      return reject(value, place, choices.map((choice) => `"${choice}"`).join(" or "));
    return (
      choices.find((choice) => choice.toLowerCase() === value.toLowerCase()) ??
      place.fail(`"${place.path}" cannot be ${JSON.stringify(value)}; ${suggest(value, choices)}`)
    );
  };
}

/** A list, for which a single item may stand. */
export function listOf<T>(check: Check<T>): Check<T[]> {
  return (value, place) =>
    Array.isArray(value)
      ? Array.from(value, (item, i) => check(item, within(place, i)))
      : [check(value, place)];
}

export function nonEmpty<T>(check: Check<T[]>): Check<T[]> {
  return (value, place) => {
    const items = check(value, place);
    return items.length ? items : place.fail(`"${place.path}" must not be empty`);
  };
}

/** An object with the keys of `shape` and no others. Keys that were not given are left out. */
export function object(shape: Shape): Check<Record<string, unknown>> {
  const known = Object.keys(shape);
  return (value, place) => {
    if (!isRecord(value)) return reject(value, place, `an object { ${known.join(", ")} }`);
    const unknown = Object.keys(value).find((key) => !known.includes(key));
    if (unknown !== undefined) {
      place.fail(`unknown property "${within(place, unknown).path}"; ${suggest(unknown, known)}`);
    }
    const checked = Object.entries(shape).map(
      ([key, check]) => [key, check(value[key], within(place, key))] as const,
    );
    return Object.fromEntries(checked.filter(([, item]) => item !== undefined));
  };
}

/** An object whose keys are column names. Their order matters, so the plan gets a list of pairs. */
export function columns(
  example: string,
  [nameKey, valueKey]: [string, string],
  check: Check<string>,
): Check<Record<string, string>[]> {
  return (value, place) => {
    if (!isRecord(value)) return reject(value, place, `an object such as ${example}`);
    return Object.entries(value).map(([name, item]) => {
      if (name === "") place.fail(`"${place.path}" has a column with an empty name`);
      if (/^(0|[1-9]\d*)$/.test(name)) {
        place.fail(
          `"${place.path}" has a column named ${name}, but JavaScript reorders keys that are numbers`,
        );
      }
      return { [nameKey]: name, [valueKey]: check(item, within(place, name)) };
    });
  };
}

/** An object of settings. The plan gets pairs of text, sorted by name. */
export function options(example: string): Check<{ name: string; value: string }[]> {
  return (value, place) => {
    if (!isRecord(value)) return reject(value, place, `an object such as ${example}`);
    return Object.keys(value)
      .sort()
      .map((name) =>
        ["string", "number", "boolean"].includes(typeof value[name])
          ? { name, value: String(value[name]) }
          : reject(value[name], within(place, name), "text, a number, true or false"),
      );
  };
}

/** The elements in any nesting of lists, fragments and conditions. */
export const elements: Check<Element[]> = (value, place) => {
  if (value instanceof Element) return [value];
  if (Array.isArray(value)) return value.flatMap((item) => elements(item, place));
  if (typeof value === "string" && /^\s*\/[/*]/.test(value)) {
    place.fail("between tags, a comment goes in braces: {/* like this */}");
  }
  const nothing = value == null || typeof value === "boolean" || (typeof value === "string" && !value.trim());
  return nothing ? [] : reject(value, place, "elements");
};

export const oneElement: Check<Element> = (value, place) => {
  const [first, ...others] = value instanceof Element || Array.isArray(value) ? elements(value, place) : [];
  return first && !others.length ? first : reject(value, place, "one element");
};
