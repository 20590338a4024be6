// Makes a failing case smaller, for as long as it fails in the same way.
import type { Case } from "./random-pipeline";

/** Only the nodes that lead to `last`. */
function upTo(nodes: Case, last: number): Case {
  const used = new Set([last]);
  for (let i = last; i >= 0; i--) if (used.has(i)) nodes[i]?.inputs?.forEach((input) => used.add(input));
  const kept = [...nodes.entries()].filter(([i]) => used.has(i));
  return kept.map(([, node]) => ({
    ...node,
    inputs: node.inputs?.map((input) => kept.findIndex(([i]) => i === input)),
  }));
}

function* withFewerNodes(nodes: Case): Generator<Case> {
  for (let last = 1; last < nodes.length - 1; last++) yield upTo(nodes, last);
  for (const [skipped, { inputs = [] }] of nodes.slice(0, -1).entries()) {
    for (const input of inputs) {
      const bypass = nodes.map((node) => ({
        ...node,
        inputs: node.inputs?.map((i) => (i === skipped ? input : i)),
      }));
      yield upTo(bypass, nodes.length - 1);
    }
  }
}

/** Each node's list without one of its `parts` parts. */
function* withShorterList(nodes: Case, property: string, parts: number): Generator<Case> {
  for (const [position, node] of [...nodes.entries()].reverse()) {
    const list = (node[property] ?? []) as unknown[];
    const size = Math.ceil(list.length / parts);
    for (let first = 0; list.length > 1 && first < list.length; first += size) {
      const rest = list.filter((_, i) => i < first || i >= first + size);
      yield nodes.map((other, i) => (i === position ? { ...node, [property]: rest } : other));
    }
  }
}

const REDUCTIONS = [
  withFewerNodes,
  (nodes: Case) => withShorterList(nodes, "select", 2),
  (nodes: Case) => withShorterList(nodes, "lines", 2),
  (nodes: Case) => withShorterList(nodes, "select", 8),
  (nodes: Case) => withShorterList(nodes, "lines", 4),
];

/** `stillFails` costs a job on Flink, so it is asked at most `budget` times, and only of valid cases. */
export async function shrink(
  nodes: Case,
  budget: number,
  accepts: (nodes: Case) => boolean,
  stillFails: (nodes: Case) => Promise<boolean>,
): Promise<Case> {
  const firstFailing = async (candidates: Iterable<Case>) => {
    for (const candidate of candidates)
      if (budget > 0 && accepts(candidate) && budget-- && (await stillFails(candidate))) return candidate;
    return undefined;
  };
  for (const reduce of REDUCTIONS)
    for (let smaller; (smaller = await firstFailing(reduce(nodes)));) nodes = smaller;
  return nodes;
}
