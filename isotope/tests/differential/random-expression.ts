// Random expressions of a given kind that cannot fail, and whose value no order of rows can change.
import type { Random } from "./random";
import { type Column, type Kind, KINDS, quoted } from "./random-data";

/** In a form, {i} is an expression of that kind, {n} of any exact number's, and {x} of one kind throughout. */
const FORMS: Record<Kind, string[]> = {
  i: [
    "{i} + {i}; {i} - {i}; {i} * {i}; {i} / NULLIF({i}, 0); MOD({n:ib}, 7); - {i}; ABS({i}); SIGN({i})",
    "CAST({b} AS INT); CAST({m} AS INT); CAST({d} AS INT); CAST({p} AS INT); TRY_CAST({s} AS INT)",
    "CHAR_LENGTH({s}); POSITION('b' IN {s}); ROUND({i}, -1)",
  ],
  b: [
    "{b} + {i}; {b} - {b}; {i} * {b}; {b} / NULLIF({i}, 0); {i} % NULLIF({b}, 0); CAST({n} AS BIGINT)",
    "HOUR({t}); SECOND({t}); DAYOFWEEK({t}); EXTRACT(DAY FROM {t}); EXTRACT(EPOCH FROM {t}); MONTH({t})",
  ],
  m: [
    "{m} + {n}; {n} - {m}; {m} * {n}; {m} / NULLIF({n}, 0); {n} * 0.908; {n} / 3.0; ABS({m}); - {m}",
    "ROUND({m}, 1); ROUND({m}); FLOOR({m}); CEIL({m}); TRUNCATE({m}, 1); MOD({m}, 2.5)",
    "CAST({n} AS DECIMAL(12, 1)); CAST({d} AS DECIMAL(20, 1)); CAST({m} AS DECIMAL(38, 12))",
  ],
  d: ["{d} + {d}; {d} - 0.5; {d} * 2; ABS({d}); FLOOR({d}); ROUND({d}); CAST(MOD({i}, 100) AS DOUBLE)"],
  f: ["SQRT(ABS({d})); {d} / 3; CAST({n} AS DOUBLE); LN(ABS({d}) + 1); POWER({d}, 2)"],
  s: [
    "{s} || {s}; CONCAT({s}, '-', {s}); CONCAT_WS('/', {s}, {s}); UPPER({s}); LOWER({s}); TRIM({s})",
    "SUBSTRING({s} FROM 2 FOR 3); SUBSTRING({s}, MOD({i}, 4)); REPLACE({s}, 'a', 'it''s'); LEFT({s}, 2)",
    "SPLIT_INDEX({s}, ',', 1); LPAD({s}, 5, '*'); REGEXP_EXTRACT({s}, '([a-c]+)', 1); REVERSE({s})",
    "CAST({n} AS STRING); CAST({t} AS STRING); CAST({p} AS STRING); DATE_FORMAT({t}, 'yyyy-MM-dd HH:mm')",
  ],
  t: [
    "{t} + INTERVAL '1.5' SECOND; {t} - INTERVAL '2' HOUR; FLOOR({t} TO MINUTE); CEIL({t} TO SECOND)",
    "FLOOR({t} TO DAY); TIMESTAMPADD(MONTH, 1, {t}); TIMESTAMPADD(SECOND, MOD({i}, 50), {t})",
  ],
  p: [
    "{x} = {x}; {x} <> {x}; {n} < {n}; {n} >= {n}; {d} > {d}; {s} <= {s}; {t} < {t}; {x} IS NULL",
    "{x} IS NOT NULL; {x} IS DISTINCT FROM {x}; {p} AND {p}; {p} OR {p}; NOT {p}; {p} IS NOT TRUE",
    "{n} BETWEEN 0 AND 100; {i} IN (0, 1, 2, 7, 100); {s} NOT IN ('a', 'abc'); {s} LIKE 'a%'; {s} LIKE '%_b%'",
    "{s} LIKE '%!%' ESCAPE '!'; TIMESTAMPDIFF(SECOND, {t}, {t}) > 3",
  ],
};

const CHOICES =
  "CASE WHEN {p} THEN {k} ELSE {k} END; CASE WHEN {p} THEN {k} END; COALESCE({k}, {k}); NULLIF({k}, {k})";

const LITERALS: Record<Kind, string[]> = {
  i: ["0", "1", "2", "-3", "1000"],
  b: ["CAST(2 AS BIGINT)", "5000000000"],
  m: ["0.5", "1.25", "-2.50", "100.0"],
  d: ["1.5E0", "-2E0"],
  f: ["1E-1"],
  s: ["'a'", "'abc'", "''", "'o''; --'"],
  t: ["TIMESTAMP '2024-02-29 23:59:45'", "TIMESTAMP '2024-03-01 00:00:00.5'"],
  p: ["TRUE", "FALSE"],
};

/** Flink simplifies some of these wrongly when the operand is null. */
const SELF_COMPARISON = /^\((.+) [<=>]+ \1\)$/;

export class Expressions {
  constructor(
    private readonly random: Random,
    private readonly columns: Column[],
    private readonly moreForms: Partial<typeof FORMS> = {},
  ) {}

  /** It reads a column if it can: Flink computes constants in its planner, by other rules. */
  of(kind: Kind, depth = this.random.between(0, 2)): string {
    const reads = (text: string) => this.columns.some(({ name }) => text.includes(quoted(name)));
    for (let attempt = 0; attempt < 10; attempt++) {
      const text = depth === 0 && attempt === 0 ? this.leaf(kind) : this.compound(kind, depth);
      if (reads(text) && !SELF_COMPARISON.test(text)) return text;
    }
    return this.random.pick(LITERALS[kind]);
  }

  private leaf(kind: Kind): string {
    const columns = this.columns.filter((column) => column.kind === kind);
    if (columns.length === 0 || this.random.chance(0.15)) return this.random.pick(LITERALS[kind]);
    return quoted(this.random.pick(columns).name);
  }

  private compound(kind: Kind, depth: number): string {
    const choose = kind !== "f" && this.random.chance(0.2);
    const forms = [...FORMS[kind], ...(this.moreForms[kind] ?? [])];
    const form = this.random.pick((choose ? CHOICES : forms.join("; ")).split("; "));
    const shared = this.random.pick(KINDS);
    const filled = form.replace(/\{(\w)(?::(\w+))?\}/g, (_, letter: string, among: string | undefined) => {
      const wanted = { k: kind, x: shared, n: this.random.pick([...(among ?? "ibm")]) }[letter] ?? letter;
      return depth > 1 ? this.of(wanted as Kind, depth - 1) : this.leaf(wanted as Kind);
    });
    return `(${filled})`;
  }
}
