SELECT category, whole_mean(price) AS avg_price FROM winning GROUP BY category
