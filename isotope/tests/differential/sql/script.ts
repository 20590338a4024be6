// Spells a list of steps as a script: with views, with WITH, or with each query inside the next.
import type { PlanNode } from "../bench";

export type Style = "views" | "WITH" | "nested";

/** A table, a query or the INSERTs. The last step is the result. */
export interface Step extends PlanNode {
  name: string;
  /** Statements that it needs. A table's file is ${dir}/NAME. */
  ddl?: string;
  lines?: string[];
  /** Here @select stands for the `select` list, @in0 for the first input, and @name0 for it where only a name will do. */
  sql?: string;
  select?: string[];
}

export function spell(steps: Step[], style: Style): string {
  const last = steps.length - 1;
  const inserts = steps[last]?.sql?.includes("INSERT INTO");
  const named = new Set<number>();
  const text = (position: number): string => {
    const { name, sql = `SELECT * FROM ${name}`, select = [], inputs = [] } = steps[position] as Step;
    const whole = sql.replace("@select", () => select.join(", "));
    return whole.replace(/@(in|name)(\d)/g, (_, how: string, which: string) => {
      const input = inputs[Number(which)] ?? 0;
      if (steps[input]?.sql && style === "nested" && how === "in") return `(${text(input)})`;
      if (steps[input]?.sql) named.add(input);
      return steps[input]?.name ?? "";
    });
  };
  const result = text(last);
  const queries: [name: string, text: string][] = [];
  for (let position = last - 1; position >= 0; position--)
    if (named.has(position)) queries.unshift([steps[position]?.name ?? "", text(position)]);
  const statements = steps.flatMap(({ ddl }) => ddl ?? []);
  const hasVersions = steps.some(({ sql }) => sql?.includes("FOR SYSTEM_TIME"));
  if (style === "WITH" && queries.length > 0 && !inserts && !hasVersions)
    statements.push(`WITH ${queries.map(([name, query]) => `${name} AS (${query})`).join(",\n")}\n${result}`);
  else statements.push(...queries.map(([name, query]) => `CREATE VIEW ${name} AS ${query}`), result);
  return `${statements.join(";\n")};\n`;
}
