// Evaluates JSX tags, for every calling convention that compilers use.
import { describe } from "./checks";
import { builtInKinds, type Downstream } from "./components";
import type { Children, Element as PipelineElement } from "./element";
import { PipelineError } from "./errors";
import { KIND_NAMES, makeElement } from "./kinds";
import { formatLocation, userLocation } from "./location";
import { suggest } from "./suggest";

// eslint-disable-next-line @typescript-eslint/no-namespace -- TypeScript looks for a namespace of this name.
export declare namespace JSX {
  type Element = PipelineElement;
  type ElementType = (props: never) => Children;
  type IntrinsicElements = Record<never, never>;
  interface IntrinsicAttributes {
    key?: string | number | readonly string[];
  }
  interface ElementChildrenAttribute {
    children: unknown;
  }
}

interface SourcePosition {
  fileName: string;
  lineNumber: number;
  columnNumber: number;
}

/** Groups elements without adding a step: `<>...</>`. */
export function Fragment({ children }: Downstream): Children {
  return children;
}

/**
 * The automatic runtime's entry point. Compilers pass `key` apart from the other properties.
 * A user's component is called at once, so that what it returns has one identity wherever it is used.
 */
export function jsx(
  tag: unknown,
  props: object,
  key?: unknown,
  _static?: boolean,
  at?: SourcePosition,
): JSX.Element {
  const locate = () => (at ? formatLocation(at.fileName, at.lineNumber, at.columnNumber) : userLocation());
  if (typeof tag === "string")
    throw new PipelineError(`unknown element <${tag}>; ${suggest(tag, KIND_NAMES)}`, locate());
  if (typeof tag !== "function") {
    throw new PipelineError(`a tag must be an element's name or a function, not ${describe(tag)}`, locate());
  }
  if (tag === globalThis.Map) throw new PipelineError('<Map> must be imported from "@isotope/dsl"', locate());

  const written = key === undefined ? props : { key, ...props };
  const kind = builtInKinds.get(tag);
  return kind ? makeElement(kind, written, locate()) : (tag as (props: object) => JSX.Element)(written);
}

/** The classic runtime's entry point, which the automatic one also uses when `key` follows a spread. */
export function createElement(tag: unknown, props?: object | null, ...children: unknown[]): JSX.Element {
  if (children.length === 0) return jsx(tag, props ?? {});
  return jsx(tag, { ...props, children: children.length === 1 ? children[0] : children });
}
