WITH winning AS (
    SELECT a.id, a.expires, a.category, a.seller, max(b.price) AS price
    FROM auction a
    JOIN bid b ON a.id = b.auction AND b.dateTime BETWEEN a.dateTime AND a.expires
    GROUP BY ALL
)
SELECT window_start, window_start + INTERVAL 1 MINUTE AS window_end, category, whole_mean(price) AS avg_price
FROM (SELECT date_trunc('minute', expires) AS window_start, category, price FROM winning)
GROUP BY window_start, category
