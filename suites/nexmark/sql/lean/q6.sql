-- No auction outlasts the longest, so the join frees its rows, and each maximum is final when its window closes.
WITH offers AS (
    SELECT a.id, a.expires, a.seller, a.`dateTime`, b.price
    FROM auction a
    JOIN bid b ON a.id = b.auction AND b.`dateTime` BETWEEN a.`dateTime` AND a.`dateTime` + ${auction.expires}
    WHERE CAST(b.`dateTime` AS TIMESTAMP(3)) <= a.expires
),
winning AS (
    SELECT id, expires, seller, MAX(price) AS price
    FROM TABLE(TUMBLE(TABLE offers, DESCRIPTOR(`dateTime`), INTERVAL '1' SECOND))
    GROUP BY window_start, window_end, id, expires, seller
)
SELECT seller, AVG(price) AS avg_price
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY seller ORDER BY expires DESC, id DESC) AS recency
    FROM winning
)
WHERE recency <= 10
GROUP BY seller
