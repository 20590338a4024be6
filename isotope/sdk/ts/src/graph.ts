// Turns nested elements into a dataflow graph: which element reads from which.
import { Element } from "./element";
import { roleOf } from "./kinds";

/** Every element of a pipeline, in the order of first mention, with the elements that it reads from. */
export type Graph = ReadonlyMap<Element, readonly Element[]>;

/** Whether an element has rows without a parent to give it any. */
function startsChain(element: Element): boolean {
  const role = roleOf(element);
  return role === "source" || role === "join" || (role === "union" && namedInputs(element).length > 1);
}

/** The chains that a join or a union names as its inputs. */
function namedInputs(element: Element): Element[] {
  const {
    left,
    right,
    inputs = [],
  } = element.properties as { left?: Element; right?: Element; inputs?: Element[] };
  const nested = roleOf(element) === "union" ? element.children.filter(startsChain) : [];
  return [left, right, ...inputs, ...nested].filter((input) => input !== undefined);
}

function consumers(element: Element): readonly Element[] {
  return roleOf(element) === "union"
    ? element.children.filter((child) => !startsChain(child))
    : element.children;
}

/** The last operator of the chain that starts at `start`. Sinks along the way only tap it. */
function chainEnd(start: Element, reader: Element): Element {
  if (roleOf(start) === "sink") reader.fail(`${start} is a sink, so it cannot be an input`);
  const [next, other] = new Set(consumers(start).filter((child) => roleOf(child) !== "sink"));
  if (other)
    reader.fail(
      `an input's chain forks after ${start}; put the branch you mean in a variable, and pass that`,
    );
  return next ? chainEnd(next, reader) : start;
}

/** Finds every element, and the parents of each. Pipeline gives no rows, so it counts as no parent. */
function findParents(pipeline: Element): Map<Element, Set<Element>> {
  const parents = new Map<Element, Set<Element>>();
  const visit = (element: Element, parent?: Element): void => {
    if (roleOf(element) === "pipeline") element.fail("a pipeline cannot be inside another");
    const known = parents.get(element);
    const found = known ?? new Set();
    parents.set(element, parent ? found.add(parent) : found);
    if (known) return;
    for (const input of namedInputs(element)) visit(input);
    for (const child of consumers(element)) visit(child, element);
  };
  for (const child of pipeline.children) visit(child);
  return parents;
}

function checkParents(element: Element, [parent, other]: Element[]): void {
  const role = roleOf(element);
  if (role === "source" && parent) {
    element.fail(
      `a source has no input, so it cannot be a child of <${parent.kind}>; move it up to <Pipeline>`,
    );
  }
  if (role === "join" && parent) {
    element.fail(
      `a join reads "left" and "right", so it cannot be a child of <${parent.kind}>; move it up to <Pipeline>`,
    );
  }
  if ((role === "operator" || role === "sink") && !parent) {
    element.fail("it has no input; nest it inside the element whose rows it should read");
  }
  if (role === "operator" && parent && other) {
    element.fail(
      `it is a child of both ${parent} and ${other}; merge them with <Union>, or make one element for each`,
    );
  }
}

function inputsOf(element: Element, parents: Element[]): Element[] {
  checkParents(element, parents);
  const inputs = [...parents, ...namedInputs(element).map((input) => chainEnd(input, element))];

  // A computed list may happen to have one item, but a lone parent, left or right is a slip.
  const lone = parents.length > 0 || "left" in element.properties || "right" in element.properties;
  if (roleOf(element) === "union" && inputs.length < (lone ? 2 : 1)) {
    element.fail('it needs inputs to merge: "left" and "right", "inputs", or sources as its first children');
  }
  return inputs;
}

export function buildGraph(pipeline: Element): Graph {
  const graph = new Map<Element, Element[]>();
  for (const [element, parents] of findParents(pipeline)) {
    const inputs = inputsOf(element, [...parents]);
    if (roleOf(element) === "sink" && inputs.length > 1) {
      // One sink under several parents runs once, so it takes the rows of them all.
      const union = new Element("Union", {}, [], element.location);
      graph.set(union, inputs).set(element, [union]);
    } else {
      graph.set(element, inputs);
    }
  }
  return graph;
}
