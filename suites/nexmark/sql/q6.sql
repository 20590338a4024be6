-- Average selling price by seller: the mean winning price of each seller's last ten auctions.
--
-- @set table.exec.mini-batch.enabled = true
-- @set table.exec.mini-batch.allow-latency = 100ms
-- @set table.exec.mini-batch.size = 50000
-- @trigger probe result=seller
WITH winning AS (
    SELECT a.id, a.expires, a.seller, MAX(b.price) AS price
    FROM auction a
    JOIN bid b ON a.id = b.auction
    WHERE CAST(b.`dateTime` AS TIMESTAMP(3)) BETWEEN CAST(a.`dateTime` AS TIMESTAMP(3)) AND a.expires
    GROUP BY a.id, a.expires, a.seller
)
SELECT seller, AVG(price) AS avg_price
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY seller ORDER BY expires DESC, id DESC) AS recency
    FROM winning
)
WHERE recency <= 10
GROUP BY seller
