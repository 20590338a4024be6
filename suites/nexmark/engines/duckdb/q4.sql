WITH winning AS (
    SELECT a.id, a.expires, a.category, a.seller, max(b.price) AS price
    FROM auction a
    JOIN bid b ON a.id = b.auction AND b.dateTime BETWEEN a.dateTime AND a.expires
    GROUP BY ALL
)
SELECT category, whole_mean(price) AS avg_price FROM winning GROUP BY category
