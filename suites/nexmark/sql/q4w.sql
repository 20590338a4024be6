-- The mean winning price for each category and each minute in which auctions expire.
--
-- @set table.exec.mini-batch.enabled = true
-- @set table.exec.mini-batch.allow-latency = 100ms
-- @set table.exec.mini-batch.size = 50000
-- @trigger probe result=category
-- @unofficial
WITH winning AS (
    SELECT a.id, a.expires, a.category, MAX(b.price) AS price
    FROM auction a
    JOIN bid b ON a.id = b.auction
    WHERE CAST(b.`dateTime` AS TIMESTAMP(3)) BETWEEN CAST(a.`dateTime` AS TIMESTAMP(3)) AND a.expires
    GROUP BY a.id, a.expires, a.category
)
SELECT window_start, window_start + INTERVAL '1' MINUTE AS window_end, category, AVG(price) AS avg_price
FROM (SELECT FLOOR(expires TO MINUTE) AS window_start, category, price FROM winning)
GROUP BY window_start, category
