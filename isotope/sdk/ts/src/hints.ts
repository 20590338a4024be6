// Adds advice to the errors that JavaScript and the bundler raise about this package's names.
import * as sdk from "./index";
import { KIND_NAMES } from "./kinds";
import { suggest } from "./suggest";

const HINTS: readonly (readonly [RegExp, (name: string) => string | undefined])[] = [
  [
    /^ReferenceError: (\w+) is not defined$/,
    (name) => (name in sdk ? 'import it from "@isotope/dsl"' : undefined),
  ],
  [/^TypeError: Field\d*\.(\w+) is not a function$/, (name) => suggest(name, Object.keys(sdk.Field))],
  [
    /^No matching export in "@isotope\/dsl" for import "(\w+)"$/,
    (name) => suggest(name, [...KIND_NAMES, "Field", "Schema", "interval", "param"]),
  ],
];

export function withHint(message: string): string {
  for (const [pattern, advise] of HINTS) {
    const name = pattern.exec(message)?.[1];
    const advice = name && advise(name);
    if (advice) return `${message}; ${advice}`;
  }
  return message;
}
