// The same script for Flink's batch mode, whose operators share little with its streaming ones.
import type { Step } from "./script";

const isLog = ({ kind }: Step) => kind.startsWith("debezium-json");

/** The rows that a log of changes leaves, or undefined if it takes back one that it lacks. */
function settle(changes: string[]): string[] | undefined {
  const rows: string[] = [];
  for (const change of changes) {
    const [, before = "", after = ""] = /^\{"before":(.*),"after":(.*),"op":"."\}$/.exec(change) ?? [];
    if (before !== "null" && !rows.includes(before)) return undefined;
    if (before !== "null") rows.splice(rows.indexOf(before), 1);
    if (after !== "null") rows.push(after);
  }
  return rows;
}

export const hasWholeLogs = (steps: Step[]) =>
  steps.every((step) => !isLog(step) || settle(step.lines ?? []));

/** A batch reads and writes no changes. */
export function asBatch(steps: Step[]): Step[] {
  return steps.map((step, position) => ({
    ...step,
    ddl:
      [
        position === 0 && "SET 'execution.runtime-mode' = 'batch'",
        step.ddl?.replaceAll("debezium-json", "json"),
      ]
        .filter(Boolean)
        .join(";\n") || undefined,
    lines: isLog(step) ? settle(step.lines ?? []) : step.lines,
  }));
}
