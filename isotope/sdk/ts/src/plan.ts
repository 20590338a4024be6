// Lists a pipeline's graph as the JSON plan of docs/plan-format.md.
import { describe } from "./checks";
import { Element } from "./element";
import { failAtCaller } from "./errors";
import { buildGraph, type Graph } from "./graph";
import { roleOf } from "./kinds";
import { paramsRead } from "./param";

export interface PlanNode {
  kind: string;
  inputs?: number[];
  [property: string]: unknown;
}

export interface Plan {
  format: 1;
  name?: string;
  parallelism?: number;
  checkpoint?: { interval: string; mode?: string };
  params: { name: string; value: string }[];
  nodes: PlanNode[];
  locations?: string[];
}

function without(properties: Element["properties"], ...keys: string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(properties).filter(([key]) => !keys.includes(key)));
}

function checkEveryRowIsUsed(pipeline: Element, graph: Graph): void {
  const used = new Set([...graph.values()].flat());
  for (const element of graph.keys()) {
    if (roleOf(element) !== "sink" && !used.has(element)) {
      element.fail("its rows reach no sink; nest the next step, or a sink, inside it");
    }
  }
  if (graph.size === 0) pipeline.fail("it is empty; it needs a source with a sink inside");
}

/**
 * The canonical order, which every SDK follows: each sink in turn, after those of its upstream nodes that
 * are not yet listed, depth first and inputs in order. It does not depend on how the graph was spelled.
 */
function listNodes(graph: Graph): { node: PlanNode; location: string | undefined }[] {
  const listed: ReturnType<typeof listNodes> = [];
  const positions = new Map<Element, number>();
  const open = new Set<Element>();

  const list = (element: Element): number => {
    const known = positions.get(element);
    if (known !== undefined) return known;
    if (open.has(element)) element.fail("its rows flow back into it");
    open.add(element);
    const inputs = (graph.get(element) ?? []).map(list);
    const node = {
      kind: element.kind,
      ...(inputs.length > 0 && { inputs }),
      ...without(element.properties, "left", "right", "inputs"),
    };
    // The union of one stream is that stream.
    const same = roleOf(element) === "union" && inputs.length === 1 ? inputs[0] : undefined;
    const position = same ?? listed.push({ node, location: element.location }) - 1;
    positions.set(element, position);
    return position;
  };

  for (const element of graph.keys()) if (roleOf(element) === "sink") list(element);
  return listed;
}

export function isPipeline(value: unknown): value is Element {
  return value instanceof Element && roleOf(value) === "pipeline";
}

/** The plan of a `<Pipeline>`, ready for JSON.stringify. Throws a PipelineError if its elements do not fit together. */
export function toPlan(pipeline: Element): Plan {
  if (!isPipeline(pipeline)) failAtCaller(`expected a <Pipeline>, not ${describe(pipeline)}`);
  const graph = buildGraph(pipeline);
  checkEveryRowIsUsed(pipeline, graph);
  const listed = listNodes(graph);
  const locations = listed.flatMap(({ location }) => location ?? []);
  return {
    format: 1,
    ...without(pipeline.properties, "mode"),
    params: paramsRead(),
    nodes: listed.map(({ node }) => node),
    ...(locations.length === listed.length && { locations }),
  };
}
