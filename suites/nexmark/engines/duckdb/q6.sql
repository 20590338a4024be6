SELECT seller, whole_mean(price) AS avg_price
FROM (FROM winning QUALIFY row_number() OVER (PARTITION BY seller ORDER BY expires DESC, id DESC) <= 10)
GROUP BY seller
