// The failures of random pipelines that are faults of Flink. docs/flink.md explains each.
import type { Case } from "./random-pipeline";

const has = (nodes: Case, kind: string) => nodes.some((node) => node.kind === kind);

const FAULTS: [name: string, error: RegExp, canHappenIn: (nodes: Case) => boolean][] = [
  [
    "a ranking that the planner misses",
    /^The window can only be ordered (in ASCENDING mode|by a single time column)/,
    (nodes) => (has(nodes, "Deduplicate") || has(nodes, "TopN")) && has(nodes, "Filter"),
  ],
];

/** The name of the fault that Flink's error shows, if it is a known one. */
export function knownFault(nodes: Case, error: string): string | undefined {
  return FAULTS.find(([, pattern, canHappenIn]) => pattern.test(error) && canHappenIn(nodes))?.[0];
}
