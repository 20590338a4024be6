-- Writes events to a topic, and reads them back through each kind of state. Keys move on with time, as ids do.
SET 'table.exec.state.ttl' = '1 min';

CREATE TABLE generator (id BIGINT, v INT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '${rate}',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '0', 'fields.id.end' = '1000000000000',
  'fields.v.min' = '0', 'fields.v.max' = '9999');

CREATE TABLE events (id BIGINT, k BIGINT, v INT, ts TIMESTAMP_LTZ(3), WATERMARK FOR ts AS ts - INTERVAL '2' SECOND) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = '${kafka}', 'topic' = 'events', 'format' = 'json',
  'properties.group.id' = 'soak', 'scan.startup.mode' = 'earliest-offset');

CREATE TABLE results (job STRING, a BIGINT, b BIGINT, PRIMARY KEY (job, a) NOT ENFORCED) WITH (
  'connector' = 'upsert-kafka', 'properties.bootstrap.servers' = '${kafka}', 'topic' = 'results',
  'key.format' = 'json', 'value.format' = 'json');

CREATE TABLE parts (a BIGINT, b BIGINT) WITH ('connector' = 'filesystem', 'path' = 'parts', 'format' = 'csv');

EXECUTE STATEMENT SET BEGIN
INSERT INTO events SELECT id, id / 50 - MOD(v, 100), v, CURRENT_TIMESTAMP FROM generator;
INSERT INTO parts SELECT k, COUNT(*) FROM SESSION(TABLE events PARTITION BY k, DESCRIPTOR(ts), INTERVAL '5' SECOND)
  GROUP BY k, window_start, window_end;
INSERT INTO parts SELECT k, 100 / v FROM events WHERE v < 10;
INSERT INTO parts SELECT MOD(k, 100), COUNT(DISTINCT v)
  FROM HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '1' MINUTE) GROUP BY MOD(k, 100), window_start, window_end;
INSERT INTO results SELECT 'top', k, n FROM (SELECT k, SUM(v) AS n FROM events GROUP BY k ORDER BY n DESC, k LIMIT 10);
INSERT INTO results SELECT 'join', l.id, r.id FROM events l JOIN events r ON l.k = r.k AND l.v = r.v AND l.id < r.id;
INSERT INTO parts SELECT l.id, r.id FROM events l JOIN events r
  ON l.k = r.k + 1 AND l.v = r.v AND r.ts BETWEEN l.ts AND l.ts + INTERVAL '10' SECOND;
INSERT INTO parts SELECT * FROM (SELECT id, MAX(v) OVER (PARTITION BY k ORDER BY ts ROWS 20 PRECEDING) AS m FROM events) WHERE m < 10;
END;
