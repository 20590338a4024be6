-- Each case keeps about 2 GB of the table `events`, whose rows have a text of 200 bytes.

-- case groups
SELECT id AS a, COUNT(*) AS b, MAX(text) AS c FROM events GROUP BY id

-- case join
SELECT l.id AS a, r.id AS b, l.text AS c FROM events l JOIN (SELECT id FROM events WHERE id % 100 = 0) r ON l.id = r.id

-- case distinct-values
SELECT id % 4 AS a, COUNT(DISTINCT text) AS b, '' AS c FROM events GROUP BY id % 4

-- case latest-rows
SELECT id AS a, 0 AS b, text AS c
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY clock DESC) AS n FROM events) WHERE n = 1

-- case sliding-windows
SELECT id AS a, COUNT(*) AS b, MAX(text) AS c
FROM HOP(TABLE events, DESCRIPTOR(clock), INTERVAL '1' DAY, INTERVAL '4' DAY) GROUP BY id, window_start, window_end
