// Runs a pipeline's file and returns its plan.
import { statSync } from "node:fs";
import { SourceMap, type SourceMapPayload } from "node:module";
import { pathToFileURL } from "node:url";

import { type Bundle, bundle } from "./bundle";
import { describe } from "./checks";
import { PipelineError } from "./errors";
import { withHint } from "./hints";
import { formatLocation, registerBundle, userLocation } from "./location";
import { resetParams } from "./param";
import { isPipeline, type Plan, toPlan } from "./plan";

let bundlesRun = 0;

/** Evaluates a bundle from memory, under a name by which its stack frames lead back to the user's files. */
async function defaultExport({ code, map }: Bundle): Promise<unknown> {
  const name = `isotope-pipeline-${++bundlesRun}`;
  let sourceMap: SourceMap | undefined;
  registerBundle(name, (line, column) => {
    sourceMap ??= new SourceMap(JSON.parse(map) as SourceMapPayload);
    const entry = sourceMap.findEntry(line - 1, column - 1);
    if (!("originalSource" in entry)) return undefined;
    const source = new URL(entry.originalSource, pathToFileURL("./")).href;
    return formatLocation(source, entry.originalLine + 1, entry.originalColumn + 1);
  });
  const encoded = Buffer.from(`${code}\n//# sourceURL=${name}`).toString("base64");
  const loaded = (await import(`data:text/javascript;base64,${encoded}`)) as { default?: unknown };
  return loaded.default;
}

/** Rejects with a PipelineError for any fault of the file's. Parameters are global: await one call at a time. */
export async function compile(file: string, settings: ReadonlyMap<string, string>): Promise<Plan> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new PipelineError("no such file", file);
  const bundled = await bundle(file);
  resetParams(settings);
  const exported = await defaultExport(bundled).catch((error: unknown) => {
    if (error instanceof PipelineError) throw error;
    throw new PipelineError(
      withHint(String(error)),
      (error instanceof Error ? userLocation(error) : undefined) ?? file,
    );
  });
  if (!isPipeline(exported)) {
    const found = exported === undefined ? "it has no default export" : `it exports ${describe(exported)}`;
    const advice = typeof exported === "function" ? "; export what that returns" : "";
    throw new PipelineError(`the file must default-export a <Pipeline>, but ${found}${advice}`, file);
  }
  return toPlan(exported);
}
