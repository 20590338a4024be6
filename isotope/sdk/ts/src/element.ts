// The value of a JSX expression: one checked, immutable step of a pipeline.
import { PipelineError } from "./errors";

/** What may stand between an element's tags. Booleans, null and undefined stand for nothing. */
export type Children = Element | boolean | null | undefined | "" | readonly Children[];

/** An element is known by its identity: however often it is used, it runs once. */
export class Element {
  constructor(
    readonly kind: string,
    /** Checked properties in the plan's shape and order; those that hold elements come last. */
    readonly properties: Readonly<Record<string, unknown>>,
    readonly children: readonly Element[],
    readonly location: string | undefined,
  ) {}

  /** Throws an error that points at this element. */
  fail(problem: string): never {
    throw new PipelineError(`<${this.kind}>: ${problem}`, this.location);
  }

  toString(): string {
    return this.location ? `<${this.kind}> at ${this.location}` : `<${this.kind}>`;
  }
}
