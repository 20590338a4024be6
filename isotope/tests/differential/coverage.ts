// Counts the pipelines that have each feature, so that the generator cannot lose one unnoticed.
import type { Case } from "./random-pipeline";

interface Facts {
  nodes: Case;
  /** The elements as JSON, and their rows. */
  text: string;
  data: string;
  /** Per element: whether it emits retractions. */
  retracts: boolean[];
}

type Feature = [name: string, isIn: (facts: Facts) => boolean];

const WINDOWS = ["TumbleWindow", "SlideWindow", "SessionWindow"];
const JOINS = ["Join", "IntervalJoin"];
const ELEMENTS = ["Filter", "Map", "Aggregate", "TopN", "Deduplicate", "Union", ...WINDOWS];
const TYPES = ["BOOLEAN", "INT", "BIGINT", "DOUBLE", "DECIMAL", "STRING", "TIMESTAMP"];

const FORMS: Record<string, RegExp> = {
  "COUNT DISTINCT": /COUNT\(DISTINCT/,
  FILTER: /FILTER \(WHERE/,
  ties: /"ties":true/,
  stateTtl: /"stateTtl"/,
  "computed intervals": /"to":"left\./,
  "decimal rounding": /ROUND\(m|AS DECIMAL|\/ 3\.0/,
  CAST: /CAST\(/,
  CASE: /CASE WHEN/,
  LIKE: / LIKE /,
  "string functions": /CONCAT|UPPER|LOWER|TRIM|SUBSTRING|REPLACE|SPLIT_INDEX|LPAD|REGEXP/,
  "time functions": /EXTRACT\(|DATE_FORMAT|TIMESTAMPDIFF| TO (DAY|MINUTE|SECOND)|HOUR\(|MONTH\(/,
};

function followsWindow(nodes: Case, position: number): boolean {
  const inputs = nodes[position]?.inputs ?? [];
  return inputs.some((input) => WINDOWS.includes(nodes[input]?.kind ?? "") || followsWindow(nodes, input));
}

const FEATURES: Feature[] = [
  ...ELEMENTS.map((kind): Feature => [kind, ({ nodes }) => nodes.some((node) => node.kind === kind)]),
  ...JOINS.flatMap((kind) =>
    ["inner", "left", "right", "full", "semi", "anti"].map((type): Feature => [
      `${type} ${kind}`,
      ({ nodes }) => nodes.some((node) => node.kind === kind && node.type === type),
    ]),
  ),
  [
    "chained windows",
    ({ nodes }) => nodes.some(({ kind }, i) => WINDOWS.includes(kind) && followsWindow(nodes, i)),
  ],
  ...["Aggregate", "TopN", "Join"].map((kind): Feature => [
    `${kind} over updates`,
    ({ nodes, retracts }) =>
      nodes.some((node) => node.kind === kind && node.inputs?.some((i) => retracts[i])),
  ]),
  ...TYPES.map((type): Feature => [type, ({ text }) => text.includes(`"type":"${type}`)]),
  ...["COUNT", "SUM", "AVG", "MIN", "MAX"].map((name): Feature => [
    name,
    ({ text }) => text.includes(`"${name}(`),
  ]),
  ...Object.entries(FORMS).map(([name, form]): Feature => [name, ({ text }) => form.test(text)]),
  ["nulls", ({ data }) => data.includes(":null")],
  [
    "arithmetic on the largest integers",
    ({ text, data }) => /2147483647|9223372036854775807/.test(data) && /SUM\([ib]|[ib]\d+_ [*+] /.test(text),
  ],
];

export class Coverage {
  private readonly counts = new Map(FEATURES.map(([name]) => [name, 0]));

  /** `explanation` is what `isotope explain` says of the case. */
  add(nodes: Case, explanation: string): void {
    const facts = {
      nodes,
      text: JSON.stringify(nodes.map((node) => ({ ...node, lines: undefined }))),
      data: nodes.flatMap(({ lines = [] }) => lines).join("\n"),
      retracts: [...explanation.matchAll(/^ {4}emits inserts( and retractions)?$/gm)].map(
        (match) => !!match[1],
      ),
    };
    for (const [name, isIn] of FEATURES)
      this.counts.set(name, (this.counts.get(name) ?? 0) + Number(isIn(facts)));
  }

  describe(): string {
    return [...this.counts].map(([name, count]) => `${name} ${count}`).join(", ");
  }

  gaps(): string[] {
    return [...this.counts].filter(([, count]) => count === 0).map(([name]) => name);
  }
}
