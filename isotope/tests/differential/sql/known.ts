// The seeds up to 10,000 on which Flink's answer is wrong and its batch mode cannot show it: it has the same fault,
// or cannot run the script. docs/sql.md describes each fault. A change to the generator renumbers them.
const FAULTS: Record<string, number[]> = {
  "a top-N that skips places": [926, 2196, 7581, 8100, 8555, 9843],
  "a place that is read beside its filter": [1495, 3844, 8337],
  "a window with an offset": [2960, 3638, 3770, 4799, 5553, 7039, 7169, 7891, 8634, 9332, 9437],
  "a null in an empty subquery": [1524, 1848, 2756, 3936],
  "grouping sets taken for unique": [2220, 4220, 6599, 7842, 8691, 8815, 8938],
  "stale rows after a full join": [3135, 7087],
  "a row before a pattern's first": [4446],
  "a temporal join on a null key": [8847],
};

export const knownFault = (seed: number) => Object.keys(FAULTS).find((name) => FAULTS[name]?.includes(seed));
