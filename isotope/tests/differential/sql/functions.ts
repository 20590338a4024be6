// Forms of expression that scripts have besides those of pipelines. ../random-expression.ts explains the notation.
import type { Kind } from "../random-data";

export const FUNCTIONS: Partial<Record<Kind, string[]>> = {
  i: [
    "INSTR({s}, 'b'); LOCATE('a', {s}); ASCII({s}); CARDINALITY(SPLIT({s}, ',')); GREATEST({i}, {i})",
    "IFNULL({i}, -1); IF({p}, {i}, 0); ARRAY_POSITION(ARRAY[{i}, 1, 2], 2); ARRAY_MAX(ARRAY[{i}, {i}])",
    "JSON_VALUE(JSON_OBJECT('n' VALUE {i}), '$.n' RETURNING INTEGER); CAST(CAST({i} AS SMALLINT) AS INT)",
  ],
  b: [
    "QUARTER({t}); DAYOFYEAR({t}); WEEK({t}); LEAST({b}, {b}); MAP['k', {b}]['k']",
    "UNIX_TIMESTAMP(DATE_FORMAT(COALESCE({t}, TIMESTAMP '2024-01-01 00:00:00'), 'yyyy-MM-dd HH:mm:ss'))",
  ],
  s: [
    "MD5({s}); SHA256({s}); TO_BASE64({s}); HEX({s}); INITCAP({s}); REPEAT({s}, 2); RIGHT({s}, 2); LTRIM({s})",
    "REGEXP_REPLACE({s}, '[ab]+', '#'); OVERLAY({s} PLACING 'x' FROM 2); TRIM(LEADING 'a' FROM {s})",
    "URL_ENCODE({s}); TRANSLATE({s}, 'ab', 'x'); ARRAY_JOIN(ARRAY_SORT(SPLIT({s}, ',')), '+')",
    "JSON_OBJECT('a' VALUE {s}, 'b' VALUE {i}); JSON_ARRAY({s}, {p}); JSON_VALUE(JSON_ARRAY({s}), '$[0]')",
    "CAST(CAST({t} AS DATE) AS STRING); FROM_UNIXTIME(MOD({i}, 100000)); CAST({s} AS VARCHAR(2))",
    "CONVERT_TZ(DATE_FORMAT({t}, 'yyyy-MM-dd HH:mm:ss'), 'UTC', 'Asia/Tokyo'); CAST(ARRAY[{i}, {i}] AS STRING)",
    "CASE {i} WHEN 0 THEN 'none' WHEN 1 THEN 'one' ELSE 'several' END",
  ],
  t: ["CAST(TO_TIMESTAMP_LTZ(MOD({b}, 100000), 0) AS TIMESTAMP(3)); CAST(CAST({t} AS DATE) AS TIMESTAMP(3))"],
  p: [
    "{s} SIMILAR TO '[a-c]+'; REGEXP({s}, 'b.'); STARTSWITH({s}, 'a'); IS_DIGIT({s})",
    "ARRAY_CONTAINS(ARRAY[1, 2, 7], {i}); ({i}, {s}) IN ((1, 'a'), (2, 'b'))",
  ],
};
