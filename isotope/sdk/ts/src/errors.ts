// The error that a faulty pipeline raises.
import { userLocation } from "./location";

/** A mistake in a pipeline. The message starts with `location`, when that is known. */
export class PipelineError extends Error {
  override readonly name = "PipelineError";

  constructor(
    problem: string,
    readonly location: string | undefined,
  ) {
    super(location ? `${location}: ${problem}` : problem);
  }
}

/** Throws a PipelineError that points at the user's call into the SDK. */
export function failAtCaller(problem: string): never {
  throw new PipelineError(problem, userLocation());
}
