-- Average price for a category: the mean winning price in each.
--
-- @set table.exec.mini-batch.enabled = true
-- @set table.exec.mini-batch.allow-latency = 100ms
-- @set table.exec.mini-batch.size = 50000
-- @trigger probe result=category
WITH winning AS (
    SELECT a.id, a.expires, a.category, MAX(b.price) AS price
    FROM auction a
    JOIN bid b ON a.id = b.auction
    WHERE CAST(b.`dateTime` AS TIMESTAMP(3)) BETWEEN CAST(a.`dateTime` AS TIMESTAMP(3)) AND a.expires
    GROUP BY a.id, a.expires, a.category
)
SELECT category, AVG(price) AS avg_price
FROM winning
GROUP BY category
