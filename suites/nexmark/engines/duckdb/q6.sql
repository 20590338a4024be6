WITH winning AS (
    SELECT a.id, a.expires, a.category, a.seller, max(b.price) AS price
    FROM auction a
    JOIN bid b ON a.id = b.auction AND b.dateTime BETWEEN a.dateTime AND a.expires
    GROUP BY ALL
)
SELECT seller, whole_mean(price) AS avg_price
FROM (FROM winning QUALIFY row_number() OVER (PARTITION BY seller ORDER BY expires DESC, id DESC) <= 10)
GROUP BY seller
