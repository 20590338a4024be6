// Finds the name that a mistyped one most likely meant.

/** Insertions, deletions, substitutions and swaps of neighbours each cost one. */
function editDistance(a: string, b: string): number {
  const width = b.length + 1;
  const costs: number[] = [];
  const cost = (i: number, j: number) => costs[i * width + j] ?? Infinity;
  for (let i = 0; i <= a.length; i++) {
    for (let j = 0; j <= b.length; j++) {
      if (i === 0 || j === 0) {
        costs.push(i + j);
        continue;
      }
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = cost(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      costs.push(
        Math.min(
          cost(i - 1, j) + 1,
          cost(i, j - 1) + 1,
          replace,
          swapped ? cost(i - 2, j - 2) + 1 : Infinity,
        ),
      );
    }
  }
  return cost(a.length, b.length);
}

/** The end of a message about an unknown name: the nearest known one or, if none is close, all of them. */
export function suggest(typed: string, known: readonly string[]): string {
  let best: string | undefined;
  let least = 2 + Math.floor(typed.length / 4);
  for (const candidate of known) {
    const distance = editDistance(typed.toLowerCase(), candidate.toLowerCase());
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best === undefined ? `expected one of: ${known.join(", ")}` : `did you mean "${best}"?`;
}
